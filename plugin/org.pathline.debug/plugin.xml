<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<!-- What names a launch type, perspective or editor of CDT's has no effect where CDT is not installed. -->
<plugin>
  <extension point="org.eclipse.ui.startup">
    <startup class="org.pathline.debug.internal.Startup"/>
  </extension>

  <extension point="org.eclipse.debug.core.launchConfigurationTypes">
    <launchConfigurationType id="org.pathline.debug.launch" name="%launch.type" modes="profile"
                             delegate="org.pathline.debug.internal.launch.ProfileDelegate"
                             sourceLocatorId="org.pathline.debug.sourceLookup"
                             sourcePathComputerId="org.pathline.debug.sourcePath"/>
  </extension>

  <extension point="org.eclipse.debug.core.launchDelegates">
    <launchDelegate id="org.pathline.debug.cdt.local" type="org.eclipse.cdt.launch.applicationLaunchType"
                    name="%launch.type" delegateDescription="%launch.description" modes="profile"
                    delegate="org.pathline.debug.internal.launch.ProfileDelegate"
                    sourceLocatorId="org.eclipse.cdt.debug.core.sourceLocator"
                    sourcePathComputerId="org.eclipse.cdt.debug.core.sourcePathComputer"/>
    <launchDelegate id="org.pathline.debug.cdt.remote" type="org.eclipse.cdt.launch.remoteApplicationLaunchType"
                    name="%launch.type" delegateDescription="%launch.description" modes="profile"
                    delegate="org.pathline.debug.internal.launch.ProfileDelegate"
                    sourceLocatorId="org.eclipse.cdt.debug.core.sourceLocator"
                    sourcePathComputerId="org.eclipse.cdt.debug.core.sourcePathComputer"/>
  </extension>

  <extension point="org.eclipse.debug.core.sourceLocators">
    <sourceLocator id="org.pathline.debug.sourceLookup" name="%launch.lookup"
                   class="org.pathline.debug.internal.launch.SourceLookup"/>
  </extension>

  <extension point="org.eclipse.debug.core.sourcePathComputers">
    <sourcePathComputer id="org.pathline.debug.sourcePath" class="org.pathline.debug.internal.launch.SourceLookup$Defaults"/>
  </extension>

  <extension point="org.eclipse.debug.ui.launchConfigurationTypeImages">
    <launchConfigurationTypeImage id="org.pathline.debug.launch.image" configTypeID="org.pathline.debug.launch"
                                  icon="icons/launch.png"/>
  </extension>

  <extension point="org.eclipse.debug.ui.launchConfigurationTabGroups">
    <launchConfigurationTabGroup id="org.pathline.debug.tabs.own" type="org.pathline.debug.launch"
                                 class="org.pathline.debug.internal.launch.ProfileTabs">
      <launchMode mode="profile" description="%launch.description"/>
    </launchConfigurationTabGroup>
    <launchConfigurationTabGroup id="org.pathline.debug.tabs.local" type="org.eclipse.cdt.launch.applicationLaunchType"
                                 class="org.pathline.debug.internal.launch.ProfileTabs">
      <launchMode mode="profile" description="%launch.description"/>
    </launchConfigurationTabGroup>
    <launchConfigurationTabGroup id="org.pathline.debug.tabs.remote" type="org.eclipse.cdt.launch.remoteApplicationLaunchType"
                                 class="org.pathline.debug.internal.launch.ProfileTabs">
      <launchMode mode="profile" description="%launch.description"/>
    </launchConfigurationTabGroup>
  </extension>

  <extension point="org.eclipse.core.expressions.propertyTesters">
    <propertyTester id="org.pathline.debug.executables" namespace="org.pathline.debug" properties="hasProgram"
                    type="org.eclipse.core.runtime.IAdaptable" class="org.pathline.debug.internal.launch.Executables"/>
  </extension>

  <extension point="org.eclipse.core.runtime.adapters">
    <factory adaptableType="org.eclipse.core.resources.IResource" class="org.pathline.debug.internal.launch.Launchables">
      <adapter type="org.eclipse.debug.ui.actions.ILaunchable"/>
    </factory>
  </extension>

  <extension point="org.eclipse.debug.ui.launchShortcuts">
    <shortcut id="org.pathline.debug.shortcut" label="%launch.shortcut" description="%launch.description" modes="profile"
              icon="icons/launch.png" class="org.pathline.debug.internal.launch.ProfileShortcut">
      <contextualLaunch>
        <enablement>
          <with variable="selection">
            <count value="1"/>
            <iterate>
              <instanceof value="org.eclipse.core.runtime.IAdaptable"/>
              <test property="org.pathline.debug.hasProgram" forcePluginActivation="true"/>
            </iterate>
          </with>
        </enablement>
      </contextualLaunch>
      <configurationType id="org.pathline.debug.launch"/>
    </shortcut>
  </extension>

  <extension point="org.eclipse.ui.views">
    <view id="org.pathline.debug.hotspots" name="%view.hotspots" category="org.pathline.ui.views" icon="icons/hotspots.png"
          class="org.pathline.debug.internal.hotspots.HotspotsView"/>
  </extension>

  <extension point="org.eclipse.ui.perspectives">
    <perspective id="org.pathline.debug.perspective" name="%perspective" icon="icons/launch.png"
                 class="org.pathline.debug.internal.ProfilingPerspective">
      <description>%perspective.description</description>
    </perspective>
  </extension>

  <extension point="org.eclipse.ui.perspectiveExtensions">
    <perspectiveExtension targetID="org.eclipse.debug.ui.DebugPerspective">
      <perspectiveShortcut id="org.pathline.debug.perspective"/>
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
      <viewShortcut id="org.pathline.debug.hotspots"/>
      <view id="org.pathline.debug.hotspots" relationship="stack" relative="org.eclipse.debug.ui.BreakpointView"/>
      <view id="org.pathline.ui.data" relationship="stack" relative="org.eclipse.debug.ui.DebugView" visible="false"/>
    </perspectiveExtension>
    <perspectiveExtension targetID="org.eclipse.cdt.ui.CPerspective">
      <perspectiveShortcut id="org.pathline.debug.perspective"/>
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
      <viewShortcut id="org.pathline.debug.hotspots"/>
      <view id="org.pathline.debug.hotspots" relationship="stack" relative="org.eclipse.ui.views.ContentOutline"/>
      <view id="org.pathline.ui.data" relationship="stack" relative="org.eclipse.ui.navigator.ProjectExplorer" visible="false"/>
    </perspectiveExtension>
  </extension>

  <extension point="org.eclipse.ui.preferencePages">
    <page id="org.pathline.debug.preferences" name="%pathline" class="org.pathline.debug.internal.PathlinePreferences"/>
  </extension>

  <extension point="org.eclipse.help.contexts">
    <contexts file="help/contexts.xml"/>
    <contexts file="help/ui-contexts.xml" plugin="org.pathline.ui"/>
  </extension>

  <extension point="org.eclipse.ui.contexts">
    <context id="org.pathline.debug.hotspots.context" name="%context.hotspots" parentId="org.eclipse.ui.contexts.window"/>
  </extension>

  <extension point="org.eclipse.ui.commands">
    <!-- Not named after the launch shortcut: the platform handles such a command only once a menu has listed it. -->
    <command id="org.pathline.debug.profileProgram" name="%command.profile" categoryId="org.pathline.ui.commands"
             defaultHandler="org.pathline.debug.internal.launch.ProfileShortcut"/>
    <command id="org.pathline.debug.profileDebugged" name="%command.profileDebugged"
             description="%command.profileDebugged.description"
             categoryId="org.pathline.ui.commands" defaultHandler="org.pathline.debug.internal.debugger.AttachHandler"/>
    <command id="org.pathline.debug.profileToNextStop" name="%command.profileToNextStop"
             description="%command.profileToNextStop.description"
             categoryId="org.pathline.ui.commands" defaultHandler="org.pathline.debug.internal.debugger.AttachHandler"/>
    <command id="org.pathline.debug.toggleBreakpoint" name="%command.toggleBreakpoint"
             categoryId="org.pathline.ui.hotspotCommands" defaultHandler="org.pathline.debug.internal.debugger.HotspotHandler"/>
    <command id="org.pathline.debug.debugToHere" name="%command.debugToHere"
             categoryId="org.pathline.ui.hotspotCommands" defaultHandler="org.pathline.debug.internal.debugger.HotspotHandler"/>
    <command id="org.pathline.debug.showInProfile" name="%command.showInProfile"
             categoryId="org.pathline.ui.commands" defaultHandler="org.pathline.debug.internal.hotspots.ShowInProfile"/>
    <command id="org.pathline.debug.nextHotLine" name="%command.nextHotLine"
             categoryId="org.pathline.ui.commands" defaultHandler="org.pathline.debug.internal.hotspots.HotLineHandler"/>
    <command id="org.pathline.debug.previousHotLine" name="%command.previousHotLine"
             categoryId="org.pathline.ui.commands" defaultHandler="org.pathline.debug.internal.hotspots.HotLineHandler"/>
    <command id="org.pathline.debug.showHeat" name="%command.showHeat"
             categoryId="org.pathline.ui.commands" defaultHandler="org.pathline.debug.internal.hotspots.HeatSwitch"/>
  </extension>

  <extension point="org.eclipse.ui.commandImages">
    <image commandId="org.pathline.debug.profileDebugged" icon="icons/attach.png"/>
    <image commandId="org.pathline.debug.profileToNextStop" icon="icons/to_next_stop.png"/>
    <image commandId="org.pathline.debug.toggleBreakpoint" icon="icons/breakpoint.png"/>
    <image commandId="org.pathline.debug.debugToHere" icon="icons/debug_to_here.png"/>
    <image commandId="org.pathline.debug.showInProfile" icon="platform:/plugin/org.pathline.ui/icons/report.png"/>
    <image commandId="org.pathline.debug.nextHotLine" icon="platform:/plugin/org.pathline.ui/icons/next.png"/>
    <image commandId="org.pathline.debug.previousHotLine" icon="platform:/plugin/org.pathline.ui/icons/previous.png"/>
    <image commandId="org.pathline.debug.showHeat" icon="platform:/plugin/org.pathline.ui/icons/source.png"/>
  </extension>

  <extension point="org.eclipse.ui.bindings">
    <key sequence="M2+M3+P P" commandId="org.pathline.debug.profileProgram"
         contextId="org.eclipse.ui.contexts.window" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M2+M3+P L" commandId="org.eclipse.debug.ui.commands.ProfileLast"
         contextId="org.eclipse.ui.contexts.window" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M2+M3+P A" commandId="org.pathline.debug.profileDebugged"
         contextId="org.eclipse.ui.contexts.window" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M2+M3+P N" commandId="org.pathline.debug.profileToNextStop"
         contextId="org.eclipse.ui.contexts.window" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M2+M3+P S" commandId="org.pathline.debug.showInProfile"
         contextId="org.eclipse.ui.contexts.window" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M2+M3+P H" commandId="org.pathline.debug.showHeat"
         contextId="org.eclipse.ui.contexts.window" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M3+." commandId="org.pathline.debug.nextHotLine"
         contextId="org.eclipse.ui.textEditorScope" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M3+," commandId="org.pathline.debug.previousHotLine"
         contextId="org.eclipse.ui.textEditorScope" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M2+B" commandId="org.pathline.debug.toggleBreakpoint"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M2+D" commandId="org.pathline.debug.debugToHere"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M2+B" commandId="org.pathline.debug.toggleBreakpoint"
         contextId="org.pathline.debug.hotspots.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="M1+M2+D" commandId="org.pathline.debug.debugToHere"
         contextId="org.pathline.debug.hotspots.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="F1" commandId="org.eclipse.ui.help.dynamicHelp"
         contextId="org.pathline.ui.report.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="F1" commandId="org.eclipse.ui.help.dynamicHelp"
         contextId="org.pathline.debug.hotspots.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key sequence="F3" commandId="org.pathline.ui.openSource"
         contextId="org.pathline.debug.hotspots.context" schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
  </extension>

  <extension point="org.eclipse.ui.menus">
    <menuContribution locationURI="toolbar:org.eclipse.debug.ui.DebugView?after=additions">
      <command commandId="org.pathline.debug.profileDebugged" style="toggle"/>
      <command commandId="org.pathline.debug.profileToNextStop"/>
    </menuContribution>
    <menuContribution locationURI="popup:org.eclipse.debug.ui.DebugView?after=additions">
      <command commandId="org.pathline.debug.profileDebugged" style="toggle">
        <visibleWhen checkEnabled="true"/>
      </command>
      <command commandId="org.pathline.debug.profileToNextStop">
        <visibleWhen checkEnabled="true"/>
      </command>
      <command commandId="org.pathline.debug.showInProfile">
        <visibleWhen checkEnabled="true"/>
      </command>
    </menuContribution>
    <menuContribution locationURI="popup:#AbstractTextEditorContext?after=additions">
      <command commandId="org.pathline.debug.showInProfile">
        <visibleWhen checkEnabled="true"/>
      </command>
    </menuContribution>
    <menuContribution locationURI="popup:#AbstractTextEditorRulerContext?after=additions">
      <command commandId="org.pathline.debug.nextHotLine">
        <visibleWhen checkEnabled="true"/>
      </command>
      <command commandId="org.pathline.debug.previousHotLine">
        <visibleWhen checkEnabled="true"/>
      </command>
    </menuContribution>
    <menuContribution locationURI="toolbar:org.pathline.debug.hotspots">
      <command commandId="org.pathline.debug.showHeat" style="toggle"/>
    </menuContribution>
  </extension>
</plugin>
