<?xml version="1.0"?>
<model>
  <short-description>Peterson's filter lock for N processes</short-description>

  <ap>
    <ap-name>trying</ap-name>
    <ap-expression>not (P0.idle or P0.critical)</ap-expression>
  </ap>
  <ap parametrized="yes">
    <ap-name>crowd</ap-name>
    <ap-expression>myloop(i, 0, decr(N), `P`'i.critical', ` + ')</ap-expression>
  </ap>

  <property id="1" prop-type="reachability">
    <formula>crowd &gt; 1</formula>
    <description>Two are inside at once.</description>
  </property>
  <property id="2" prop-type="LTL">
    <formula>G (trying -> F crowd &gt; 0)</formula>
    <description>When P0 tries, somebody gets in.</description>
  </property>

  <instance id="1"><parameters>N=2</parameters></instance>
  <instance id="2"><parameters>N=3</parameters></instance>
  <instance id="3"><parameters>N=3, LEVELS=1</parameters></instance>
</model>
