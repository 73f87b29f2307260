# The default label hierarchy. To find something new, add a line such as
#   fanta: {type_of: soda}
# docs/hierarchy.md describes every setting.

background:
object:

# The building
structure: {type_of: background}
wall: {type_of: structure}
floor: {type_of: structure}
ceiling: {type_of: structure}
door: {type_of: structure}
window: {type_of: structure}
otherstructure: {type_of: structure}
plumbing: {type_of: structure}
toilet: {type_of: plumbing}
sink: {type_of: plumbing}
bathtub: {type_of: plumbing, aliases: [bath]}

# Furniture
furniture: {type_of: object}
sittable: {type_of: furniture, aliases: [seat, seating], interchangeable: true}
chair: {type_of: sittable}
sofa: {type_of: sittable, aliases: [couch]}
bed: {type_of: furniture}
work_surface: {type_of: furniture, interchangeable: true}
table: {type_of: work_surface}
desk: {type_of: work_surface}
counter: {type_of: work_surface, aliases: [countertop, worktop]}
storage: {type_of: furniture}
cabinet: {type_of: storage, aliases: [cupboard]}
dresser: {type_of: storage, aliases: [chest_of_drawers]}
night_stand: {type_of: storage, aliases: [nightstand, bedside_table]}
shelves: {type_of: storage, aliases: [shelf]}
bookshelf: {type_of: storage, aliases: [bookcase]}
otherfurniture: {type_of: furniture}
garbage_bin: {type_of: otherfurniture, aliases: [bin, trash_can]}

# Electronics
electronics: {type_of: object}
appliance: {type_of: electronics}
fridge: {type_of: appliance, aliases: [refrigerator]}
microwave: {type_of: appliance}
stove: {type_of: appliance, aliases: [cooker]}
oven: {type_of: appliance}
dishwasher: {type_of: appliance}
screen: {type_of: electronics}
television: {type_of: screen, aliases: [tv]}
monitor: {type_of: screen}
lamp: {type_of: electronics}

# On walls and windows
hanging: {type_of: background}
picture: {type_of: hanging, aliases: [painting, poster]}
mirror: {type_of: hanging}
whiteboard: {type_of: hanging}
window_covering: {type_of: hanging}
blinds: {type_of: window_covering}
curtain: {type_of: window_covering}
shower_curtain: {type_of: hanging}

person: {aliases: [human]}

# Things that can be carried
prop: {type_of: object, found_on: work_surface}
textile: {type_of: prop}
cushion: {type_of: textile, found_on: [sofa, chair, bed]}
pillow: {type_of: cushion}
floor_mat: {type_of: textile, aliases: [rug]}
clothes: {type_of: textile}
towel: {type_of: textile}
stationery: {type_of: prop}
books: {type_of: stationery, aliases: [book]}
paper: {type_of: stationery}
box: {type_of: prop, looks_like: [cardboard box, cereal box]}
bag: {type_of: prop}

# Small things. Each is named only after its crop has been compared with text.
otherprop: {type_of: prop}
plant: {type_of: otherprop, looks_like: [potted plant, houseplant]}
vase: {type_of: otherprop}
clock: {type_of: otherprop}
shoe: {type_of: otherprop}
hat: {type_of: otherprop, aliases: [cap], looks_like: [hat, baseball cap]}
scissors: {type_of: otherprop}
flashlight: {type_of: otherprop}
baseball: {type_of: otherprop, looks_like: baseball ball}
stuffed_animal: {type_of: otherprop, aliases: [teddy_bear, soft_toy]}
bottle: {type_of: otherprop}
jar: {type_of: otherprop}
cleaner: {type_of: otherprop, aliases: [detergent], looks_like: [spray bottle of cleaner, bottle of detergent]}
gadget: {type_of: otherprop, found_on: [desk, table]}
laptop: {type_of: gadget}
keyboard: {type_of: gadget, looks_like: computer keyboard}
phone: {type_of: gadget, aliases: [telephone], looks_like: [desk telephone, mobile phone]}
remote_control: {type_of: gadget, aliases: [remote]}
cookware: {type_of: otherprop, found_on: [counter, stove]}
pot: {type_of: cookware, aliases: [saucepan], looks_like: cooking pot}
frying_pan: {type_of: cookware, aliases: [pan]}
kettle: {type_of: cookware}
toaster: {type_of: cookware}
coffee_machine: {type_of: cookware, aliases: [coffee_maker]}
tableware: {type_of: otherprop, found_on: [counter, table]}
drinkware: {type_of: tableware, interchangeable: true}
mug: {type_of: drinkware, aliases: [coffee_mug], looks_like: [mug, coffee mug with a handle]}
cup: {type_of: drinkware, looks_like: [plastic cup, paper cup, drinking glass]}
bowl: {type_of: tableware}
plate: {type_of: tableware, looks_like: dinner plate}
fruit: {type_of: otherprop, found_on: [counter, table]}
apple: {type_of: fruit, looks_like: apple fruit}
banana: {type_of: fruit}
orange: {type_of: fruit, looks_like: orange fruit}

# Drinks
drink: {type_of: otherprop, aliases: [beverage], found_in: fridge}
soda:
  type_of: drink
  aliases: [pop, soft_drink, soda_can]
  interchangeable: true
  looks_like: [can of soda, aluminium soda can, bottle of soda]
coke: {type_of: soda, aliases: [coca_cola], looks_like: [can of Coca-Cola, bottle of Coca-Cola]}
pepsi: {type_of: soda, looks_like: [can of Pepsi, bottle of Pepsi]}
sprite: {type_of: soda, looks_like: [can of Sprite, bottle of Sprite]}
water: {type_of: drink, looks_like: bottle of water}
juice: {type_of: drink, looks_like: [carton of juice, bottle of juice]}
milk: {type_of: drink, looks_like: [carton of milk, bottle of milk]}

# Parts
handle:
fridge_door: {part_of: fridge}
fridge_handle: {part_of: fridge_door, type_of: handle}
cabinet_door: {part_of: cabinet}
cabinet_handle: {part_of: cabinet_door, type_of: handle}
door_handle: {part_of: door, type_of: handle}
chair_back: {part_of: chair}
chair_seat: {part_of: chair}
chair_leg: {part_of: chair}
sofa_back: {part_of: sofa}
sofa_seat: {part_of: sofa}
table_top: {part_of: table}
table_leg: {part_of: table}
mug_handle: {part_of: mug, type_of: handle}
