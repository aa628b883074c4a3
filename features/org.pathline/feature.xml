<?xml version="1.0" encoding="UTF-8"?>
<!-- ./dev package fills in the versions, and leaves out the fragments that it did not build. -->
<feature id="org.pathline" label="Pathline Profiler" version="0.0.0" provider-name="Pathline">
  <description>A system profiler for Linux targets, from the timeline to the source line. Eclipse itself must run on Linux, on x86-64 or AArch64, with glibc 2.34 or later.</description>
  <license url="https://www.apache.org/licenses/LICENSE-2.0">Pathline is licensed under the Apache License, Version 2.0.

It comes with libraries that keep their own licences, among them the GNU Lesser General Public License. THIRD-PARTY-NOTICES.txt, in the update site and in the installed feature, lists them with their terms and says how to get their source.</license>

  <plugin id="org.pathline.core" version="0.0.0" unpack="false"/>
  <plugin id="org.pathline.ui" version="0.0.0" unpack="false"/>
  <plugin id="org.pathline.debug" version="0.0.0" unpack="false"/>
  <plugin id="org.pathline.core.linux.x86_64" version="0.0.0" os="linux" arch="x86_64" fragment="true"/>
  <plugin id="org.pathline.core.linux.aarch64" version="0.0.0" os="linux" arch="aarch64" fragment="true"/>
</feature>
