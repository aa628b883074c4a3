<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension id="runner" point="org.eclipse.core.runtime.applications">
    <application><run class="org.pathline.tests.Runner"/></application>
  </extension>

  <extension point="org.eclipse.debug.core.launchConfigurationTypes">
    <launchConfigurationType id="org.pathline.tests.gdb" name="gdb" modes="debug" delegate="org.pathline.tests.Gdb$Delegate"/>
  </extension>

  <extension point="org.eclipse.debug.ui.toggleBreakpointsTargetFactories">
    <toggleTargetFactory id="org.pathline.tests.breakpoints" class="org.pathline.tests.GdbBreakpoints">
      <enablement><instanceof value="org.eclipse.ui.texteditor.ITextEditor"/></enablement>
    </toggleTargetFactory>
  </extension>
</plugin>
