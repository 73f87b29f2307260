# The default label hierarchy. To find something new, add a line such as
#   fanta: {type_of: soda}
# docs/hierarchy.md describes every setting.

# The building
structure:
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
furniture:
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
electronics:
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
hanging:
picture: {type_of: hanging, aliases: [painting, poster]}
mirror: {type_of: hanging}
whiteboard: {type_of: hanging}
window_covering: {type_of: hanging}
blinds: {type_of: window_covering}
curtain: {type_of: window_covering}
shower_curtain: {type_of: hanging}

person: {aliases: [human]}

# Things that can be carried
prop:
textile: {type_of: prop}
cushion: {type_of: textile, found_on: [sofa, chair, bed]}
pillow: {type_of: cushion}
floor_mat: {type_of: textile, aliases: [rug]}
clothes: {type_of: textile}
towel: {type_of: textile}
stationery: {type_of: prop}
books: {type_of: stationery, aliases: [book]}
paper: {type_of: stationery}
box: {type_of: prop}
bag: {type_of: prop}
otherprop: {type_of: prop}
plant: {type_of: otherprop}
baseball: {type_of: otherprop}
bottle: {type_of: otherprop}
tableware: {type_of: otherprop, found_on: [counter, table]}
drinkware: {type_of: tableware, interchangeable: true}
mug: {type_of: drinkware, aliases: [coffee_mug]}
cup: {type_of: drinkware}
bowl: {type_of: tableware}
plate: {type_of: tableware}

# Drinks
drink: {type_of: otherprop, aliases: [beverage], found_in: fridge}
soda: {type_of: drink, aliases: [pop, soft_drink, soda_can], interchangeable: true}
coke: {type_of: soda, aliases: [coca_cola]}
pepsi: {type_of: soda}
sprite: {type_of: soda}
water: {type_of: drink}
juice: {type_of: drink}
milk: {type_of: drink}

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
