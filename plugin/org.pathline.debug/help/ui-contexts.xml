<?xml version="1.0" encoding="UTF-8"?>
<?NLS TYPE="org.eclipse.help.contexts"?>
<contexts>
  <context id="report" title="Pathline report">
    <description>Every pane obeys the data source and the selection at the top. The selected function follows you from pane to pane.

Self is the cost of a function's own code, and Total adds what it calls. The tooltip of a share gives its sampling error.

F3 opens the source, Ctrl+Shift+B toggles a breakpoint there, and Ctrl+Shift+D debugs to it. Ctrl+F filters, Ctrl+T selects threads, cores and time, and Shift+F10 lists every tool of the pane.</description>
  </context>
  <context id="data" title="Streamline Data">
    <description>The workspace's captures, each with its reports. Type a command and press Start; Capture Options chooses a board, running processes or the whole system instead.

Double-click a report to open it, and a capture to analyse it again. To profile a project's program, use Profile As in its context menu.</description>
  </context>
</contexts>
