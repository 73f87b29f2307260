<?xml version="1.0" encoding="UTF-8"?>
<!-- The nodes use this profile unless the operator has set another. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <!-- The default shared-memory segment holds 512 kB, less than one image, so most images are lost. -->
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="hier_seg" is_default_profile="true">
    <rtps>
      <!-- By default, nodes that start together and miss each other's first calls meet only after 3 s. -->
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>30</count>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
  <!-- By default, a server drops its reply to a new client that it has not discovered within 0.1 s. -->
  <data_writer profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time>
          <sec>3</sec>
        </max_blocking_time>
      </reliability>
    </qos>
  </data_writer>
</profiles>
