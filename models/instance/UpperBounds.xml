<?xml version="1.0"?>
<property-set xmlns="http://mcc.lip6.fr/">
  <property>
    <id>Sweets-UpperBounds-00</id>
    <description>The most sweets that come out</description>
    <formula>
      <place-bound><place>sweets</place></place-bound>
    </formula>
  </property>
  <property>
    <id>Sweets-UpperBounds-01</id>
    <description>The machine is never both ready and paid</description>
    <formula>
      <place-bound><place>ready</place><place>paid</place></place-bound>
    </formula>
  </property>
</property-set>
