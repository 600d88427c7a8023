<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented values: a report that uses everything that format 2 added. -->
<Experiment xmlns="http://www.lrr.in.tum.de/Periscope" xmlns:psc="urn:psc:report" psc:version="2">
  <numProcs>4</numProcs>
  <numThreads>3</numThreads>
  <sir></sir>
  <psc:run complete="true" exit_status="0" hosts="1" jobs="1" wall_seconds="12.5" iterations="500" mpi_percent="29" threshold="5">
    <psc:command>mpirun -n 4 ./solver in.dat</psc:command>
    <psc:strategy>all</psc:strategy>
  </psc:run>
  <psc:efficiency parallel="0.57" load_balance="0.6" communication="0.95" mpi_parallel="0.72" mpi_load_balance="0.75" mpi_communication="0.96" omp_parallel="0.792" omp_load_balance="0.8" omp_communication="0.99"/>
  <psc:phase job="0" seconds="1.1">
    <psc:name>start-up</psc:name>
    <psc:kind>detected</psc:kind>
  </psc:phase>
  <psc:phase job="0" iterations="500" seconds="11.2">
    <psc:name>solve</psc:name>
    <psc:kind>phase</psc:kind>
    <psc:efficiency parallel="0.6" load_balance="0.625" communication="0.96" mpi_parallel="0.75" mpi_load_balance="0.78" mpi_communication="0.962" omp_parallel="0.8" omp_load_balance="0.801" omp_communication="0.998"/>
  </psc:phase>
  <property cluster="false" ID="1100-0">
    <name>Threads share a core</name>
    <context FileID="0" FileName="" RFL="0" Config="4x3" Region="MAIN_REGION" RegionId="0-0">
      <execObj process="3" thread="0"/>
    </context>
    <severity>NaN</severity>
    <confidence>1</confidence>
    <addInfo/>
    <psc:finding basis="measured" job="0" refined="false" extent="run">
      <psc:key>SharedCore</psc:key>
      <psc:advice>Give each rank as many cores as it has threads.</psc:advice>
    </psc:finding>
  </property>
  <property cluster="true" ID="1101-0">
    <name>Load imbalance between ranks</name>
    <context FileID="1" FileName="/src/mesh.c" RFL="210" Config="4x3" Region="SUB_REGION" RegionId="1-210">
      <execObj process="0" thread="0"/>
      <execObj process="2" thread="0"/>
    </context>
    <severity>31.2</severity>
    <confidence>0.9</confidence>
    <addInfo/>
    <psc:finding basis="measured" seconds="3.9" gain_seconds="3.6" balanced_gain_seconds="2.7" from_seconds="2" until_seconds="11" growth="3.1" job="0" refined="false" extent="site">
      <psc:key>LoadImbalance</psc:key>
      <psc:function>refine</psc:function>
      <psc:cause share="0.93" seconds="3.6" activity="computing" line="210">
        <psc:ranks>1</psc:ranks>
        <psc:function>refine</psc:function>
        <psc:file>/src/mesh.c</psc:file>
        <psc:caller line="88">
          <psc:function>step</psc:function>
          <psc:file>/src/main.c</psc:file>
        </psc:caller>
      </psc:cause>
      <psc:part line="41" share="0.9">
        <psc:call>MPI_Waitall</psc:call>
        <psc:function>exchange</psc:function>
        <psc:file>/src/halo.c</psc:file>
      </psc:part>
      <psc:part line="95" share="0.1">
        <psc:call>MPI_Allreduce</psc:call>
        <psc:function>step</psc:function>
        <psc:file>/src/main.c</psc:file>
      </psc:part>
      <psc:advice>Spread the work of this function evenly over the ranks.</psc:advice>
    </psc:finding>
  </property>
  <property cluster="true" ID="45-0">
    <name>Load Imbalance in parallel loop</name>
    <context FileID="2" FileName="/src/flux.c" RFL="30" Config="4x3" Region="DO_REGION" RegionId="2-30">
      <execObj process="0" thread="1"/>
      <execObj process="0" thread="2"/>
    </context>
    <severity>12</severity>
    <confidence>1</confidence>
    <addInfo/>
    <psc:finding basis="measured" seconds="1.5" gain_seconds="1" job="0" refined="false" extent="site">
      <psc:key>OmpImbalanceLoop</psc:key>
      <psc:call>omp for</psc:call>
      <psc:function>flux</psc:function>
      <psc:threads>1-2</psc:threads>
      <psc:cause share="1" seconds="1.5" activity="computing" line="12">
        <psc:ranks>0</psc:ranks>
        <psc:threads>0</psc:threads>
        <psc:function>limiter</psc:function>
        <psc:file>/src/flux.c</psc:file>
      </psc:cause>
      <psc:advice>Try schedule(dynamic).</psc:advice>
    </psc:finding>
  </property>
  <property cluster="false" ID="7-179">
    <name>Excessive MPI time in receive due to late sender</name>
    <context FileID="3" FileName="/src/input.c" RFL="60" Config="4x3" Region="MPI_CALL" RegionId="3-60">
      <execObj process="3" thread="0"/>
    </context>
    <severity>7.2</severity>
    <confidence>1</confidence>
    <addInfo/>
    <psc:finding basis="measured" seconds="0.9" gain_seconds="0" job="0" refined="false" extent="site">
      <psc:key>LateSender</psc:key>
      <psc:phase>start-up</psc:phase>
      <psc:call>MPI_Recv</psc:call>
      <psc:function>load</psc:function>
      <psc:cause share="0.8" seconds="0.72" activity="off_cpu" line="20">
        <psc:ranks>0</psc:ranks>
        <psc:call>MPI_Send</psc:call>
        <psc:function>deal</psc:function>
        <psc:file>/src/input.c</psc:file>
        <psc:after line="10">
          <psc:call>MPI_Bcast</psc:call>
          <psc:function>setup</psc:function>
          <psc:file>/src/input.c</psc:file>
        </psc:after>
      </psc:cause>
      <psc:cause share="0.2">
        <psc:ranks>2</psc:ranks>
      </psc:cause>
      <psc:advice>Let the late ranks send earlier.</psc:advice>
    </psc:finding>
  </property>
  <property cluster="true" ID="7-179">
    <name>Excessive MPI time in receive due to late sender</name>
    <context FileID="4" FileName="/src/halo.c" RFL="41" Config="4x3" Region="MPI_CALL" RegionId="4-41">
      <execObj process="0" thread="0"/>
      <execObj process="2" thread="0"/>
    </context>
    <severity>28</severity>
    <confidence>1</confidence>
    <addInfo/>
    <psc:finding basis="measured" seconds="3.5" gain_seconds="3.25" job="0" refined="true" extent="site">
      <psc:key>LateSender</psc:key>
      <psc:call>MPI_Waitall</psc:call>
      <psc:function>exchange</psc:function>
      <psc:cause share="1" seconds="3.25" activity="computing" line="210">
        <psc:ranks>1</psc:ranks>
        <psc:function>refine</psc:function>
        <psc:file>/src/mesh.c</psc:file>
      </psc:cause>
    </psc:finding>
  </property>
</Experiment>
