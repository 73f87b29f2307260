# A PR2 for the task node. Names and tucked positions are those of pr2_description and pr2_moveit_config.
# A PR2's stock drivers are ROS 1: these actions and topics need a bridge or a port. See docs/real-robot.md.
/**/task:
  ros__parameters:
    base_frame: base_footprint
    velocity_topic: base_controller/command
    head_action: head_traj_controller/point_head_action
    head_camera_frame: head_mount_kinect_rgb_optical_frame
    left_arm:
      group: left_arm
      tool_link: l_gripper_tool_frame
      gripper_action: l_gripper_controller/gripper_action
      gripper_joint: l_gripper_joint
      touch_links: [l_gripper_palm_link, l_gripper_l_finger_link, l_gripper_l_finger_tip_link,
                    l_gripper_r_finger_link, l_gripper_r_finger_tip_link]
      joints: [l_shoulder_pan_joint, l_shoulder_lift_joint, l_upper_arm_roll_joint, l_elbow_flex_joint,
               l_forearm_roll_joint, l_wrist_flex_joint, l_wrist_roll_joint]
      tucked: [0.06, 1.249, 1.789, -1.683, -1.734, -0.096, -0.086]
    right_arm:
      group: right_arm
      tool_link: r_gripper_tool_frame
      gripper_action: r_gripper_controller/gripper_action
      gripper_joint: r_gripper_joint
      touch_links: [r_gripper_palm_link, r_gripper_l_finger_link, r_gripper_l_finger_tip_link,
                    r_gripper_r_finger_link, r_gripper_r_finger_tip_link]
      joints: [r_shoulder_pan_joint, r_shoulder_lift_joint, r_upper_arm_roll_joint, r_elbow_flex_joint,
               r_forearm_roll_joint, r_wrist_flex_joint, r_wrist_roll_joint]
      tucked: [-0.024, 1.107, -1.557, -2.124, -1.417, -1.842, 0.214]
