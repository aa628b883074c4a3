<?xml version="1.0" encoding="UTF-8"?>
<scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.1.0" name="local.p2.transport">
  <implementation class="org.pathline.tests.transport.LocalFiles"/>
  <property name="p2.agent.servicename" value="org.eclipse.equinox.internal.p2.repository.Transport"/>
  <service>
    <provide interface="org.eclipse.equinox.p2.core.spi.IAgentServiceFactory"/>
  </service>
</scr:component>
