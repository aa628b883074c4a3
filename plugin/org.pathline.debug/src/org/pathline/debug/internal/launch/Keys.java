package org.pathline.debug.internal.launch;

import org.pathline.debug.internal.DebugBundle;

/** Under which attributes a launch configuration keeps its program: Pathline's own, or CDT's. */
public record Keys(String project, String program, String arguments, String folder) {
    public static final String TYPE = DebugBundle.ID + ".launch";
    public static final Keys OWN =
            new Keys(TYPE + ".project", TYPE + ".program", TYPE + ".arguments", TYPE + ".folder");
    /** These four mean the same in a configuration of any type. */
    public static final String VERSION = TYPE + ".version";
    public static final String SETTINGS = TYPE + ".settings";
    public static final String REMOTE_PATH = TYPE + ".remotePath";
    public static final String COPIES = TYPE + ".copies";

    private static final String CDT_PREFIX = "org.eclipse.cdt.launch.";
    public static final String CDT_TYPE = CDT_PREFIX + "applicationLaunchType";
    public static final Keys CDT = new Keys(CDT_PREFIX + "PROJECT_ATTR", CDT_PREFIX + "PROGRAM_NAME",
            CDT_PREFIX + "PROGRAM_ARGUMENTS", CDT_PREFIX + "WORKING_DIRECTORY");
    public static final String CDT_START_MODE = CDT_PREFIX + "DEBUGGER_START_MODE";
    public static final String CDT_STOPS_AT_MAIN = CDT_PREFIX + "DEBUGGER_STOP_AT_MAIN";
    /** Of a gdbserver that the user starts. */
    public static final String CDT_HOST = "org.eclipse.cdt.dsf.gdb.HOST";
    public static final String CDT_USES_TCP = "org.eclipse.cdt.dsf.gdb.REMOTE_TCP";
    public static final String CDT_REMOTE_BINARY = "org.eclipse.cdt.dsf.gdb.REMOTE_BINARY";
    /** Of a gdbserver that CDT starts. Despite its name, the first holds the name of a connection. */
    public static final String CDT_CONNECTION = "org.eclipse.debug.core.REMOTE_TCP";
    public static final String CDT_REMOTE_PATH = "org.eclipse.debug.core.ATTR_TARGET_PATH";
    public static final String CDT_SKIPS_DOWNLOAD = "org.eclipse.debug.core.ATTR_SKIP_DOWNLOAD_TO_TARGET";
    public static final String CDT_PRELUDE = "org.eclipse.debug.core.ATTR_PRERUN_CMDS";
}
