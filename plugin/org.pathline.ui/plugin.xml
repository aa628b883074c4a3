<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.ui.views">
    <category id="org.pathline.ui.views" name="%category"/>
    <view id="org.pathline.ui.data" name="%view.data" category="org.pathline.ui.views" icon="icons/capture.png"
          class="org.pathline.ui.internal.data.DataView"/>
  </extension>

  <extension point="org.eclipse.ui.perspectiveExtensions">
    <perspectiveExtension targetID="*">
      <viewShortcut id="org.pathline.ui.data"/>
    </perspectiveExtension>
  </extension>

  <extension point="org.eclipse.ui.editors">
    <editor id="org.pathline.ui.report" name="%editor.report" extensions="plr" default="true" icon="icons/report.png"
            class="org.pathline.ui.internal.editor.ReportEditor"/>
    <editor id="org.pathline.ui.compare" name="%editor.compare" icon="icons/compare.png"
            class="org.pathline.ui.internal.compare.CompareEditor"/>
  </extension>

  <extension point="org.eclipse.ui.elementFactories">
    <factory id="org.pathline.ui.compare.input" class="org.pathline.ui.internal.compare.ComparisonInput$Factory"/>
  </extension>

  <extension point="org.eclipse.ui.workbench.texteditor.rulerColumns">
    <column id="org.pathline.ui.heat" name="%ruler.heat" enabled="true" global="true" includeInMenu="true"
            class="org.pathline.ui.internal.source.HeatColumn">
      <placement gravity="0.2"/>
      <targetClass class="org.eclipse.ui.texteditor.AbstractDecoratedTextEditor"/>
    </column>
  </extension>

  <extension point="org.eclipse.ui.editors.annotationTypes">
    <type name="org.pathline.ui.hotLine"/>
  </extension>

  <extension point="org.eclipse.ui.editors.markerAnnotationSpecification">
    <specification annotationType="org.pathline.ui.hotLine" label="%annotation.hotLine" icon="icons/hottest.png"
                   colorPreferenceKey="pathline.hotLine.color" colorPreferenceValue="240,100,58"
                   overviewRulerPreferenceKey="pathline.hotLine.overview" overviewRulerPreferenceValue="true"
                   verticalRulerPreferenceKey="pathline.hotLine.ruler" verticalRulerPreferenceValue="false"
                   textPreferenceKey="pathline.hotLine.text" textPreferenceValue="false"
                   highlightPreferenceKey="pathline.hotLine.highlight" highlightPreferenceValue="false"
                   contributesToHeader="false" presentationLayer="2"/>
  </extension>

  <extension point="org.eclipse.ui.navigator.navigatorContent">
    <actionProvider id="org.pathline.ui.openCapture" class="org.pathline.ui.internal.data.OpenCaptureProvider"
                    overrides="org.eclipse.ui.navigator.resources.OpenActions">
      <enablement>
        <adapt type="org.eclipse.core.resources.IResource">
          <or>
            <test property="org.eclipse.core.resources.name" value="*.plc"/>
            <test property="org.eclipse.core.resources.name" value="*.apc"/>
            <test property="org.eclipse.core.resources.name" value="*.apc.zip"/>
            <test property="org.eclipse.core.resources.name" value="*perf.data"/>
          </or>
        </adapt>
      </enablement>
    </actionProvider>
  </extension>

  <extension point="org.eclipse.ui.navigator.viewer">
    <viewerActionBinding viewerId="org.eclipse.ui.navigator.ProjectExplorer">
      <includes>
        <actionExtension pattern="org.pathline.ui.openCapture"/>
      </includes>
    </viewerActionBinding>
  </extension>

  <extension point="org.eclipse.ui.contexts">
    <!-- With this parent, its keys win over a debugger's. As siblings, the two would cancel out. -->
    <context id="org.pathline.ui.report.context" name="%context.report" parentId="org.eclipse.debug.ui.debugging"/>
  </extension>

  <extension point="org.eclipse.ui.commands">
    <category id="org.pathline.ui.commands" name="%category"/>
    <category id="org.pathline.ui.hotspotCommands" name="%category.hotspot"/>
    <command id="org.pathline.ui.back" name="%command.back" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.forward" name="%command.forward" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.openSource" name="%command.openSource" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.export" name="%command.export" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.foldInlined" name="%command.foldInlined" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.analyze" name="%command.analyze" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.selectSamples" name="%command.selectSamples" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.filter" name="%command.filter" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.hottestPath" name="%command.hottestPath" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.nextHotLine" name="%command.nextHotLine" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.previousHotLine" name="%command.previousHotLine" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.timeline" name="%command.show.timeline" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.call_paths" name="%command.show.call_paths" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.functions" name="%command.show.functions" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.code" name="%command.show.code" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.call_graph" name="%command.show.call_graph" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.log" name="%command.show.log" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.stack" name="%command.show.stack" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.flame_graph" name="%command.show.flame_graph" categoryId="org.pathline.ui.commands"/>
    <command id="org.pathline.ui.show.memory" name="%command.show.memory" categoryId="org.pathline.ui.commands"/>
  </extension>

  <extension point="org.eclipse.ui.bindings">
    <key sequence="M3+ARROW_LEFT" commandId="org.pathline.ui.back"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+ARROW_RIGHT" commandId="org.pathline.ui.forward"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="F3" commandId="org.pathline.ui.openSource"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M2+S" commandId="org.pathline.ui.export"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+I" commandId="org.pathline.ui.foldInlined"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+R" commandId="org.pathline.ui.analyze"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+T" commandId="org.pathline.ui.selectSamples"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+F" commandId="org.pathline.ui.filter"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+H" commandId="org.pathline.ui.hottestPath"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+." commandId="org.pathline.ui.nextHotLine"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+," commandId="org.pathline.ui.previousHotLine"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+0" commandId="org.pathline.ui.show.timeline"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+1" commandId="org.pathline.ui.show.call_paths"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+2" commandId="org.pathline.ui.show.functions"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+3" commandId="org.pathline.ui.show.code"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+4" commandId="org.pathline.ui.show.call_graph"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+5" commandId="org.pathline.ui.show.stack"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+9" commandId="org.pathline.ui.show.memory"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+7" commandId="org.pathline.ui.show.log"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M3+6" commandId="org.pathline.ui.show.flame_graph"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
  </extension>

  <extension point="org.eclipse.ui.themes">
    <themeElementCategory id="org.pathline.ui.theme" label="%category"/>
    <fontDefinition id="org.pathline.ui.codeFont" label="%font.code" categoryId="org.pathline.ui.theme"
                    defaultsTo="org.eclipse.jface.textfont"/>
    <colorDefinition id="org.pathline.ui.surface" label="%color.surface" categoryId="org.pathline.ui.theme"
                     value="255,255,255"/>
    <colorDefinition id="org.pathline.ui.text" label="%color.text" categoryId="org.pathline.ui.theme"
                     value="31,35,40"/>
    <colorDefinition id="org.pathline.ui.accent" label="%color.accent" categoryId="org.pathline.ui.theme"
                     value="36,110,214"/>
    <colorDefinition id="org.pathline.ui.hot" label="%color.hot" categoryId="org.pathline.ui.theme"
                     value="236,84,48"/>
    <colorDefinition id="org.pathline.ui.warm" label="%color.warm" categoryId="org.pathline.ui.theme"
                     value="252,190,50"/>
    <colorDefinition id="org.pathline.ui.match" label="%color.match" categoryId="org.pathline.ui.theme"
                     value="163,84,224"/>
    <colorDefinition id="org.pathline.ui.keyword" label="%color.keyword" categoryId="org.pathline.ui.theme"
                     value="143,48,170"/>
    <colorDefinition id="org.pathline.ui.comment" label="%color.comment" categoryId="org.pathline.ui.theme"
                     value="88,122,96"/>
    <colorDefinition id="org.pathline.ui.literal" label="%color.literal" categoryId="org.pathline.ui.theme"
                     value="10,104,160"/>
  </extension>

  <extension point="org.eclipse.e4.ui.css.swt.theme">
    <stylesheet uri="css/dark.css">
      <themeid refid="org.eclipse.e4.ui.css.theme.e4_dark"/>
    </stylesheet>
  </extension>
</plugin>
