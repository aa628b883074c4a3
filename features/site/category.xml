<?xml version="1.0" encoding="UTF-8"?>
<site>
  <category-def name="profiling" label="Pathline">
    <description>A system profiler for Linux targets.</description>
  </category-def>
  <feature id="org.pathline" version="0.0.0">
    <category name="profiling"/>
  </feature>
</site>
