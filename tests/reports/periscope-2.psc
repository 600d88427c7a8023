<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented values in the shape of Periscope 2.x. -->
<Experiment xmlns="http://www.lrr.in.tum.de/Periscope">
  <date>2017-11-02</date>
  <time>16:05:41</time>
  <numProcs>2</numProcs>
  <numThreads>1</numThreads>
  <dir>/run/wave</dir>
  <property cluster="false" ID="7-295">
    <name>Excessive MPI time due to late process in allreduce</name>
    <context FileID="0" FileName="wave.c" RFL="64" Config="2x1" RegionType="31" RegionId="wave.c*norm*64">
      <execObj process="1" thread="0"/>
    </context>
    <severity>20</severity>
    <confidence>1</confidence>
    <purpose>99</purpose>
    <addInfo>
      <CallTime>5e+08</CallTime>
      <LateTime>400000000</LateTime>
      <PhaseTime>2000000000</PhaseTime>
    </addInfo>
  </property>
</Experiment>
