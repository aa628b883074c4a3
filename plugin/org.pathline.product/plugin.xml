<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension id="workbench" point="org.eclipse.core.runtime.products">
    <product application="org.eclipse.ui.ide.workbench" name="Pathline">
      <property name="appName" value="Pathline"/>
      <property name="aboutText" value="Pathline, a system profiler for Linux targets, on the Eclipse platform."/>
      <property name="aboutImage" value="icons/pathline-128.png"/>
      <property name="windowImages" value="icons/pathline-32.png,icons/pathline-128.png"/>
      <property name="applicationXMI" value="org.eclipse.ui.workbench/LegacyIDE.e4xmi"/>
      <property name="applicationCSSResources" value="platform:/plugin/org.eclipse.ui.themes/images/"/>
      <property name="cssTheme" value="org.eclipse.e4.ui.css.theme.e4_default"/>
      <property name="preferenceCustomization" value="plugin_customization.ini"/>
    </product>
  </extension>

  <extension point="org.eclipse.ui.helpSupport">
    <config class="org.pathline.product.PopupHelp"/>
  </extension>

  <extension point="org.eclipse.ui.bindings">
    <key sequence="F1" commandId="org.eclipse.ui.help.dynamicHelp"
         contextId="org.eclipse.ui.contexts.dialogAndWindow" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
  </extension>

  <extension point="org.eclipse.ui.startup">
    <startup class="org.pathline.product.Startup"/>
  </extension>
</plugin>
