# The default label hierarchy. To find something new, add a line such as
#   fanta: {type_of: soda}
# docs/hierarchy.md describes every setting.

background:
object:

# The building
structure: {type_of: background}
wall: {type_of: structure, role: surface}
floor: {type_of: structure, role: surface, height: [0, 0.15]}
ceiling: {type_of: structure, role: surface}
door: {type_of: structure, size: [0.7, 4]}
window: {type_of: structure, role: glass}
otherstructure: {type_of: structure, role: other}
plumbing: {type_of: structure}
toilet: {type_of: plumbing, size: [0.4, 1.2], thickness: [0.2, inf]}
sink: {type_of: plumbing, size: [0.25, 2]}
bathtub: {type_of: plumbing, aliases: [bath], size: [0.8, 2.5]}

# Furniture
furniture: {type_of: object, size: [0.3, 10], thickness: [0.1, inf]}
sittable: {type_of: furniture, aliases: [seat, seating], interchangeable: true}
chair: {type_of: sittable, size: [0.4, 1.6]}
sofa: {type_of: sittable, aliases: [couch], size: [0.7, 5]}
bed: {type_of: furniture, size: [1, 3.5]}
work_surface: {type_of: furniture, interchangeable: true}
table: {type_of: work_surface}
desk: {type_of: work_surface}
counter: {type_of: work_surface, aliases: [countertop, worktop]}
storage: {type_of: furniture}
cabinet: {type_of: storage, aliases: [cupboard]}
dresser: {type_of: storage, aliases: [chest_of_drawers]}
night_stand: {type_of: storage, aliases: [nightstand, bedside_table], size: [0.3, 1.3]}
shelves: {type_of: storage, aliases: [shelf]}
bookshelf: {type_of: storage, aliases: [bookcase]}
otherfurniture: {type_of: furniture, role: other, size: [0.2, 6]}
garbage_bin: {type_of: otherfurniture, aliases: [bin, trash_can], size: [0.2, 1.3]}

# Electronics
electronics: {type_of: object}
appliance: {type_of: electronics, size: [0.4, 2.5], thickness: [0.2, inf]}
fridge: {type_of: appliance, aliases: [refrigerator], size: [0.5, 2.6]}
microwave: {type_of: appliance, size: [0.3, 1]}
stove: {type_of: appliance, aliases: [cooker]}
oven: {type_of: appliance}
dishwasher: {type_of: appliance}
screen: {type_of: electronics}
television: {type_of: screen, aliases: [tv], size: [0.3, 2.2]}
monitor: {type_of: screen, size: [0.25, 1.3]}
lamp: {type_of: electronics, size: [0.15, 2.2], thickness: [0.1, inf]}

# On walls and windows
hanging: {type_of: background}
picture: {type_of: hanging, aliases: [painting, poster], role: picture}
mirror: {type_of: hanging, role: glass}
whiteboard: {type_of: hanging}
window_covering: {type_of: hanging}
blinds: {type_of: window_covering}
curtain: {type_of: window_covering}
shower_curtain: {type_of: hanging}

person: {aliases: [human], size: [0.5, 2.3], thickness: [0.15, inf]}

# Things that can be carried
prop: {type_of: object, found_on: work_surface}
textile: {type_of: prop}
cushion: {type_of: textile, found_on: [sofa, chair, bed], size: [0.25, 1.5], thickness: [0.05, inf]}
pillow: {type_of: cushion}
floor_mat: {type_of: textile, aliases: [rug], size: [0.3, 6], height: [0, 0.15]}
clothes: {type_of: textile}
towel: {type_of: textile}
stationery: {type_of: prop}
books: {type_of: stationery, aliases: [book]}
paper: {type_of: stationery}
box: {type_of: prop, looks_like: [cardboard box, cereal box]}
bag: {type_of: prop}

# Small things. Each is named only after its crop has been compared with text.
otherprop: {type_of: prop, role: small, size: [0.02, 2]}
plant: {type_of: otherprop, looks_like: [potted plant, houseplant], size: [0.08, 2.5]}
vase: {type_of: otherprop, size: [0.08, 1]}
clock: {type_of: otherprop}
shoe: {type_of: otherprop, size: [0.1, 0.5]}
hat: {type_of: otherprop, aliases: [cap], looks_like: [hat, baseball cap], size: [0.15, 0.5]}
scissors: {type_of: otherprop, size: [0.08, 0.3]}
flashlight: {type_of: otherprop, size: [0.07, 0.4]}
baseball: {type_of: otherprop, looks_like: baseball ball, size: [0.06, 0.1]}
stuffed_animal: {type_of: otherprop, aliases: [teddy_bear, soft_toy]}
bottle: {type_of: otherprop, size: [0.06, 0.5], thickness: [0.04, inf]}
jar: {type_of: otherprop, size: [0.05, 0.4]}
cleaner:
  type_of: otherprop
  aliases: [detergent]
  looks_like: [spray bottle of cleaner, bottle of detergent]
  size: [0.12, 0.5]
gadget: {type_of: otherprop, found_on: [desk, table], size: [0.08, 0.6]}
laptop: {type_of: gadget}
keyboard: {type_of: gadget, looks_like: computer keyboard}
phone: {type_of: gadget, aliases: [telephone], looks_like: [desk telephone, mobile phone]}
remote_control: {type_of: gadget, aliases: [remote]}
cookware: {type_of: otherprop, found_on: [counter, stove], size: [0.12, 0.7]}
pot: {type_of: cookware, aliases: [saucepan], looks_like: cooking pot}
frying_pan: {type_of: cookware, aliases: [pan]}
kettle: {type_of: cookware}
toaster: {type_of: cookware}
coffee_machine: {type_of: cookware, aliases: [coffee_maker]}
tableware: {type_of: otherprop, found_on: [counter, table], size: [0.06, 0.5]}
drinkware: {type_of: tableware, interchangeable: true, size: [0.05, 0.25], thickness: [0.05, inf]}
mug: {type_of: drinkware, aliases: [coffee_mug], looks_like: [mug, coffee mug with a handle]}
cup: {type_of: drinkware, looks_like: [plastic cup, paper cup, drinking glass]}
bowl: {type_of: tableware}
plate: {type_of: tableware, looks_like: dinner plate}
fruit: {type_of: otherprop, found_on: [counter, table], size: [0.03, 0.4]}
apple: {type_of: fruit, looks_like: apple fruit}
banana: {type_of: fruit}
orange: {type_of: fruit, looks_like: orange fruit}

# Drinks
drink: {type_of: otherprop, aliases: [beverage], found_in: fridge, size: [0.08, 0.45], thickness: [0.05, inf]}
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
fridge_door: {part_of: fridge, role: door}
fridge_handle: {part_of: fridge_door, type_of: handle, role: raised_handle}
cabinet_door: {part_of: cabinet, role: door}
cabinet_handle: {part_of: cabinet_door, type_of: handle, role: handle}
door_handle: {part_of: door, type_of: handle, role: handle}
chair_back: {part_of: chair, role: back, height: [0.04, inf]}
chair_seat: {part_of: chair, role: top, height: [-0.08, 0.04]}
chair_leg: {part_of: chair, role: leg, height: [-inf, -0.08]}
sofa_back: {part_of: sofa, height: [0.05, inf]}
sofa_seat: {part_of: sofa, role: top, height: [-inf, 0.05]}
table_top: {part_of: table, role: top, height: [-0.1, inf]}
table_leg: {part_of: table, role: leg, height: [-inf, -0.1]}
mug_handle: {part_of: mug, type_of: handle, role: raised_handle}
