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

  <extension point="org.eclipse.ui.perspectives">
    <perspective id="org.pathline.product.perspective" name="Pathline" icon="platform:/plugin/org.pathline.ui/icons/capture.png"
                 class="org.pathline.product.Perspective"/>
  </extension>

  <extension point="org.eclipse.ui.startup">
    <startup class="org.pathline.product.Startup"/>
  </extension>
</plugin>
