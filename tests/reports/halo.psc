<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented values: a report that uses every element of the format. -->
<Experiment xmlns="http://www.lrr.in.tum.de/Periscope" xmlns:psc="urn:psc:report" psc:version="1">
  <date>2027-01-31</date>
  <time>19:54:27</time>
  <numProcs>2048</numProcs>
  <numThreads>2</numThreads>
  <dir>/scratch/wärme &amp; strömung</dir>
  <sir></sir>
  <psc:run complete="true" exit_status="0" hosts="16" jobs="1" wall_seconds="12.5" mpi_percent="52.4" threshold="5" leaf_agents="16" high_level_agents="4" tree_levels="3">
    <psc:command>mpirun -n 2048 ./solver in.dat</psc:command>
    <psc:strategy>MPI</psc:strategy>
    <psc:note>libmesh.so has no debug information; build it with -g to get files and lines.</psc:note>
  </psc:run>
  <property cluster="true" ID="7-179">
    <name>Excessive MPI time in receive due to late sender</name>
    <context FileID="1" FileName="/src/halo.c" RFL="41" Config="2048x2" Region="MPI_CALL" RegionId="1-41">
      <psc:ranks>0-2046</psc:ranks>
    </context>
    <severity>31.2</severity>
    <confidence>0.97</confidence>
    <addInfo/>
    <psc:finding basis="measured" seconds="3.9" job="0" refined="false" extent="site" stack_share="0.93">
      <psc:key>LateSender</psc:key>
      <psc:call>MPI_Waitall</psc:call>
      <psc:function>exchange</psc:function>
      <psc:module>/opt/solver</psc:module>
      <psc:cluster min_severity="30.1" severity="31.21" max_severity="32" seconds="3.901">
        <psc:ranks>0-2045</psc:ranks>
      </psc:cluster>
      <psc:cluster min_severity="6" severity="6" max_severity="6" seconds="0.75">
        <psc:ranks>2046</psc:ranks>
      </psc:cluster>
      <psc:cause share="0.93">
        <psc:ranks>2047</psc:ranks>
      </psc:cause>
      <psc:cause share="0.07">
        <psc:ranks>1-7:2</psc:ranks>
      </psc:cause>
      <psc:figure value="500">
        <psc:name>calls</psc:name>
      </psc:figure>
      <psc:figure value="4.1">
        <psc:name>mpi_seconds</psc:name>
      </psc:figure>
      <psc:figure value="480">
        <psc:name>waiting_calls</psc:name>
      </psc:figure>
      <psc:caller line="88">
        <psc:function>step</psc:function>
        <psc:file>/src/main.c</psc:file>
      </psc:caller>
      <psc:caller line="120">
        <psc:function>main</psc:function>
        <psc:file>/src/main.c</psc:file>
      </psc:caller>
      <psc:advice>Give the late ranks less work or let them send earlier, or move work that does not need the message in front of this wait.</psc:advice>
    </psc:finding>
  </property>
  <property cluster="true" ID="7-284-S">
    <name>Excessive MPI time due to many small messages</name>
    <context FileID="0" FileName="" RFL="0" Config="2048x2" Region="MAIN_REGION" RegionId="0-0">
      <execObj process="0" thread="0"/>
      <execObj process="2" thread="0"/>
    </context>
    <severity>12</severity>
    <confidence>0.8</confidence>
    <addInfo/>
    <psc:finding basis="inferred" seconds="1.5" job="0" refined="false" extent="run">
      <psc:key>SmallMessages</psc:key>
      <psc:figure value="2400000">
        <psc:name>messages</psc:name>
      </psc:figure>
      <psc:figure value="19200000">
        <psc:name>message_bytes</psc:name>
      </psc:figure>
      <psc:part line="17" share="0.3">
        <psc:call>MPI_Send</psc:call>
        <psc:function>Grid&lt;double, 3&gt;::push()</psc:function>
        <psc:file>/src/grid.cpp</psc:file>
      </psc:part>
      <psc:part offset="6699" share="0.25">
        <psc:call>MPI_Recv</psc:call>
        <psc:module>/opt/libmesh.so</psc:module>
      </psc:part>
      <psc:advice>Pack what goes to the same rank into fewer, larger messages.</psc:advice>
    </psc:finding>
  </property>
  <property cluster="false" ID="7-172">
    <name>Excessive MPI communication time</name>
    <context FileID="0" FileName="" RFL="0" Config="2048x2" Region="MPI_CALL" RegionId="0-0">
      <execObj process="0" thread="0"/>
    </context>
    <severity>6</severity>
    <confidence>1</confidence>
    <addInfo>
      <PhaseTime>12500000</PhaseTime>
    </addInfo>
    <psc:finding basis="measured" seconds="0.75" job="0" refined="true" extent="site" offset="6699">
      <psc:key>MpiTime</psc:key>
      <psc:call>MPI_Recv</psc:call>
      <psc:module>/opt/libmesh.so</psc:module>
    </psc:finding>
  </property>
  <psc:mpi_call line="41" job="0" count="1024000" bytes="0" seconds="8392.7" unclassified_seconds="12.5" stack_samples="64">
    <psc:call>MPI_Waitall</psc:call>
    <psc:function>exchange</psc:function>
    <psc:file>/src/halo.c</psc:file>
    <psc:module>/opt/solver</psc:module>
  </psc:mpi_call>
  <psc:mpi_call offset="6699" job="0" count="1200000" bytes="9600000" seconds="0.98">
    <psc:call>MPI_Recv</psc:call>
    <psc:module>/opt/libmesh.so</psc:module>
    <psc:size min_bytes="8" count="1200000" seconds="0.98"/>
    <psc:thread thread="0" count="200000" bytes="1600000" seconds="0.18"/>
    <psc:thread thread="1" count="1000000" bytes="8000000" seconds="0.8"/>
  </psc:mpi_call>
  <psc:search experiment="1" job="0">
    <psc:candidate>MpiTime</psc:candidate>
    <psc:request>mpi time</psc:request>
    <psc:proven>MpiTime</psc:proven>
  </psc:search>
</Experiment>
