<?xml version="1.0"?>
<property-set xmlns="http://mcc.lip6.fr/">
  <property>
    <id>Sweets-CTLFireability-00</id>
    <description>Whoever pays is served next</description>
    <formula>
      <all-paths><globally>
        <disjunction>
          <negation><is-fireable><transition>pay</transition></is-fireable></negation>
          <all-paths><next><is-fireable><transition>serve</transition></is-fireable></next></all-paths>
        </disjunction>
      </globally></all-paths>
    </formula>
  </property>
</property-set>
