<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented values in the shape of Periscope 1.5: any order, a repeated rank, two ids for a file. -->
<Experiment xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns="http://www.lrr.in.tum.de/Periscope" xsi:schemaLocation="http://www.lrr.in.tum.de/Periscope psc_properties.xsd ">
  <date>2012-05-14</date>
  <time>08:30:00</time>
  <numProcs>6</numProcs>
  <numThreads>1</numThreads>
  <dir>/run/heat</dir>
  <sir>./heat.sir</sir>
  <rev>12</rev>
  <property cluster="false" ID="7-172">
    <name>Excessive MPI communication time in MPI_BCAST</name>
    <context FileID="3" FileName="heat.f90" RFL="52" Config="6x1" Region="MPI_CALL" RegionId="3-52">
      <execObj process="4" thread="0"/>
    </context>
    <severity>15</severity>
    <confidence>1</confidence>
    <addInfo>
      <CallTime>300000</CallTime>
      <PhaseTime>2000000</PhaseTime>
    </addInfo>
  </property>
  <property cluster="false" ID="7-181">
    <name>Excessive MPI time due to late root in broadcast</name>
    <context FileID="8" FileName="heat.f90" RFL="52" Config="6x1" Region="MPI_CALL" RegionId="8-52">
      <execObj process="4" thread="0"/>
    </context>
    <severity>12.5</severity>
    <confidence>1</confidence>
    <addInfo>
      <CallTime>300000</CallTime>
      <LateTime>250000</LateTime>
      <PhaseTime>2000000</PhaseTime>
    </addInfo>
  </property>
  <property cluster="false" ID="44-0">
    <name>Load Imbalance in parallel region</name>
    <context FileID="5" FileName="relax.f90" RFL="9" Config="6x1" Region="PARALLEL_REGION" RegionId="5-9">
      <execObj process="0" thread="0"/>
    </context>
    <severity>7</severity>
    <confidence>1</confidence>
    <addInfo>
      <ExecTime>900000</ExecTime>
      <prop_name>relax</prop_name>
    </addInfo>
  </property>
  <property cluster="true" ID="7-179">
    <name>Excessive MPI time in receive due to late sender</name>
    <context FileID="3" FileName="heat.f90" RFL="80" Config="6x1" Region="MPI_CALL" RegionId="3-80">
      <execObj process="5" thread="0"/>
      <execObj process="1" thread="0"/>
      <execObj process="5" thread="0"/>
      <execObj process="2" thread="0"/>
    </context>
    <severity>40.25</severity>
    <confidence>1</confidence>
    <addInfo>
    </addInfo>
  </property>
</Experiment>
