<?xml version="1.0" encoding="UTF-8"?>
<?NLS TYPE="org.eclipse.help.contexts"?>
<contexts>
  <context id="hotspots" title="Hotspots">
    <description>The costliest functions and lines of the report that was used last, under its selection.

With Link with Editor, a click shows the line, and the caret selects its row. F3 opens the source, Ctrl+Shift+B toggles a breakpoint there, and Ctrl+Shift+D debugs to it.

In an editor, Ctrl+Alt+. and Ctrl+Alt+, go to the next colder and hotter line. A hatched edge on the ruler means that the file has been edited since it was profiled.</description>
  </context>
  <context id="launch" title="Profile configuration">
    <description>Runs a program, captures it until it ends or you terminate it, and opens the report.

Program says what to run; no shell is involved. Capture names the target and how to sample. Counters adds events to count or to sample on. Source says where to look first for the report's source files.

A C/C++ configuration is profiled as it stands, on the machine that it debugs on. Its Capture and Counters tabs also apply to Profile Debugged Program and Profile to Next Stop.</description>
  </context>
  <context id="preferences" title="Pathline preferences">
    <description>Heat is each line's share of the report that was used last. It shows beside the line numbers, and the hottest lines are marked in the overview ruler.

Searching the projects finds the unstripped builds of what ran on a board. They are matched by build-id, so an outdated build is never used.</description>
  </context>
</contexts>
