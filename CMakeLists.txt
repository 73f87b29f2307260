cmake_minimum_required(VERSION 3.20)
project(hier_seg)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(interface_dependencies geometry_msgs sensor_msgs std_msgs)
foreach(dependency ${interface_dependencies})
  find_package(${dependency} REQUIRED)
endforeach()

# The executables name their interpreter, so they run in the environment that was active at build time,
# whichever shell starts them.
if(DEFINED ENV{VIRTUAL_ENV})
  set(HIER_SEG_PYTHON "$ENV{VIRTUAL_ENV}/bin/python3" CACHE FILEPATH "Runs the nodes" FORCE)
else()
  set(HIER_SEG_PYTHON "${Python3_EXECUTABLE}" CACHE FILEPATH "Runs the nodes")
endif()
execute_process(COMMAND "${HIER_SEG_PYTHON}" -c "import ortools, rosbags" RESULT_VARIABLE missing ERROR_QUIET)
if(missing)
  message(FATAL_ERROR "${HIER_SEG_PYTHON} lacks the libraries in requirements.txt. "
    "Activate the environment that docs/robot.md describes, then build again.")
endif()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${interface_dependencies})

# The generator has already called ament_python_install_package, which works once per package.
install(DIRECTORY hier_seg/ DESTINATION "${PYTHON_INSTALL_DIR}/hier_seg" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config/ DESTINATION share/${PROJECT_NAME}/config)
install(DIRECTORY launch/ DESTINATION share/${PROJECT_NAME}/launch PATTERN __pycache__ EXCLUDE)

function(install_executable name module destination)
  set(script "${PROJECT_BINARY_DIR}/executables/${name}")
  configure_file(tools/executable.py.in "${script}" @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${script}" DESTINATION ${destination})
endfunction()

# Each hier_seg/ros/NAME_node.py becomes `ros2 run hier_seg NAME`.
file(GLOB nodes RELATIVE "${PROJECT_SOURCE_DIR}/hier_seg/ros" CONFIGURE_DEPENDS hier_seg/ros/*_node.py)
foreach(node ${nodes})
  string(REPLACE "_node.py" "" name ${node})
  install_executable(${name} hier_seg.ros.${name}_node lib/${PROJECT_NAME})
endforeach()

file(READ setup.cfg setup)
string(REGEX MATCH "([a-z-]+) = ([a-z_.]+):main" entry_point "${setup}")
install_executable(${CMAKE_MATCH_1} ${CMAKE_MATCH_2} bin)

find_package(launch_testing_ament_cmake QUIET)  # Not among the ROS wheels.
if(BUILD_TESTING AND launch_testing_ament_cmake_FOUND)
  add_launch_test(test/ros/replay_launch.py TIMEOUT 600 PYTHON_EXECUTABLE "${HIER_SEG_PYTHON}")
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
