# The things of homes, shops and offices, each as it completes "a photo of a ...". A crop is compared with
# all of them, so a label is given only if the crop shows it better than it shows anything else that is known.
# An entry that names a label's kind of thing speaks for that label: "bottle of wine" for `bottle`.
# After a change, run tools/embed_phrases.py.

scraps: [
  blurry patch, plain surface, shadow, reflection, wood grain, fabric pattern, tiles, corner of a room,
  edge of a table, leg of a chair, metal bar, pile of clutter, sign, sticker, logo, printed label, hand,
  face, foot, arm, dark gap, blank wall, carpet, piece of cardboard, piece of wood, piece of plastic,
  piece of metal, stain, glare of light, barcode, printed text, armrest, skirting board, window frame,
  door frame, cat, dog
]

fittings: [
  faucet, door knob, hinge, hook, pipe, cable, power outlet, power strip, light switch, light bulb,
  ceiling light, chandelier, lampshade, smoke detector, thermostat, air vent, radiator, fire extinguisher,
  shower head, towel rail, stove burner, control knob, drawer, drawer pull, caster wheel, drain, lock,
  exit sign, fuse box, curtain rod, railing, range hood, paper towel dispenser, air conditioner, heater
]

kitchenware: [
  storage tin, plastic food container, lid, pitcher, thermos, teapot, coffee pot, blender, colander,
  dish rack, cutting board, tray, placemat, coaster, napkin, napkin holder, roll of paper towels, knife,
  knife block, fork, spoon, spatula, ladle, whisk, tongs, grater, peeler, can opener, corkscrew,
  rolling pin, chopsticks, holder of kitchen utensils, salt shaker, pepper grinder, spice rack, sponge,
  dish brush, oven mitt, fridge magnet, baking dish, baking tray, measuring jug, kitchen scale, wine glass,
  saucer, canister, bread box, lunch box, ice cube tray, roll of aluminium foil, roll of cling film,
  food processor, stand mixer, rice cooker, slow cooker, waffle iron, toaster oven, coffee grinder,
  water filter jug, trivet, funnel, mortar and pestle
]

groceries: [
  can of soup, can of tomato soup, can of beans, can of tomatoes, can of sweetcorn, can of peas,
  can of tuna, can of sardines, can of luncheon meat, can of peaches, can of pet food, can of ground coffee,
  can of potato chips, can of whipped cream, can of condensed milk, can of nuts, can of beer,
  can of energy drink, tin of food, tin of tea, tin of biscuits, bottle of ketchup, bottle of mustard,
  bottle of mayonnaise, bottle of olive oil, bottle of cooking oil, bottle of vinegar, bottle of soy sauce,
  bottle of hot sauce, bottle of salad dressing, bottle of syrup, bottle of honey, bottle of wine,
  bottle of beer, bottle of whisky, bottle of barbecue sauce, jar of jam, jar of peanut butter,
  jar of pickles, jar of olives, jar of pasta sauce, jar of spices, jar of instant coffee,
  jar of mayonnaise, jar of baby food, box of crackers, box of cookies, box of sugar, box of pasta,
  box of rice, box of tea, box of gelatin dessert, box of pudding mix, box of chocolates, box of cake mix,
  box of baking soda, box of frozen food, box of snack bars, bag of chips, bag of flour, bag of rice,
  bag of coffee beans, bag of frozen vegetables, bag of candy, bag of salad, bag of nuts, tub of yogurt,
  tub of margarine, tub of ice cream, tub of sour cream, tub of cream cheese, tub of hummus, carton of eggs,
  carton of yogurt, carton of soup stock, packet of food, packet of ham, packet of noodles, pack of butter,
  pack of chewing gum, chocolate bar, pizza box, takeaway container
]

food: [
  candy, bread, bagel, croissant, cake, cookie, doughnut, sandwich, pizza, cheese, raw meat, sausage,
  chicken, fish, egg, onion, garlic, potato, tomato, carrot, cucumber, bell pepper, lettuce, cabbage,
  broccoli, mushroom, eggplant, zucchini, corn on the cob, pumpkin, ginger root, leek, vegetables,
  leftovers, lemon fruit, lime fruit, pear fruit, peach fruit, plum fruit, grape fruit, strawberry fruit,
  kiwi fruit, mango fruit, avocado fruit, pineapple fruit, melon fruit, grapefruit fruit, pomegranate fruit
]

chemicals: [
  bottle of bleach, bottle of dish soap, bottle of hand soap, bottle of shampoo, bottle of lotion,
  bottle of mouthwash, bottle of perfume, bottle of hand sanitizer, bottle of fabric softener,
  bottle of glue, bottle of motor oil, bottle of pills, bottle of medicine, bottle of sunscreen,
  bottle of nail polish, bottle of chemicals, bottle of ink, bottle of baby powder, can of paint,
  can of spray paint, can of air freshener, can of insect spray, can of shaving foam, can of hairspray,
  can of scouring powder, can of lubricant, can of shoe polish, aerosol spray can, tub of wet wipes,
  box of washing powder, gas canister, jerrycan
]

bathroom: [
  bar of soap, soap dispenser, soap dish, toothbrush, toothbrush holder, tube of toothpaste, tube of cream,
  roll of toilet paper, tissue box, hairbrush, comb, hair dryer, razor, cosmetics, lipstick, deodorant,
  toilet brush, plunger, bathroom scale, wash bag, first aid kit
]

office: [
  pen, pencil, marker pen, eraser, ruler, pen holder, stapler, hole punch, tape dispenser, roll of tape,
  glue stick, binder, folder, notebook, clipboard, magazine, newspaper, envelope, sticky note, calendar,
  map, paper tray, calculator, computer mouse, mouse pad, desktop computer, tablet computer, printer,
  scanner, router, loudspeaker, headphones, microphone, camera, webcam, projector, charger, battery,
  usb stick, hard drive, circuit board, dvd player, dvd case, compact disc, game console, game controller,
  radio, walkie-talkie
]

tools: [
  hammer, screwdriver, pliers, wrench, power drill, saw, spring clamp, tape measure, toolbox, paintbrush,
  padlock, chain, rope, screws, brick, foam block, wooden block, hand tool, shovel, watering can, dustpan,
  broom, mop, vacuum cleaner, clothes iron, sewing machine, tripod
]

household: [
  basket, laundry basket, bucket, plastic crate, flower pot, flowers, candle, candlestick, figurine,
  sculpture, ornament, trophy, photo frame, globe, fan, clothes hanger, umbrella, suitcase, backpack,
  handbag, wallet, keys, coins, eyeglasses, wristwatch, jewellery, belt, glove, sock, scarf, helmet,
  blanket, tablecloth, plastic bag, ashtray, lighter, matchbox, piggy bank, wreath, flag, balloon, gift,
  pet bowl, fish tank, stool, ladder
]

play: [
  plastic toy, doll, toy car, toy airplane, toy blocks, rubber duck, puzzle cube, dice, playing cards,
  board game, plain ball, tennis ball, golf ball, soccer ball, basketball, football, racket, dumbbell,
  yoga mat, skateboard, guitar, drum, bicycle, baby bottle
]

large: [
  washing machine, water cooler, filing cabinet, wardrobe, locker, ironing board, vending machine, kitchen,
  bedroom, bathroom, living room, office, hallway, closet, piano, fireplace, staircase, bench, ottoman,
  crib, treadmill, trolley, notice board, pillar, water heater, coat rack, tv stand, kitchen island
]
