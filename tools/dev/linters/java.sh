# shellcheck shell=bash
# Eclipse's formatter and Checkstyle. The compiler's warnings are errors of the build.
install_packages eclipse java-lint
files=("$@")
[ $# -gt 0 ] || mapfile -t files < <(project_files '*.java')
mode=--check
[ -z "$FIX" ] || mode=--fix
class_path=$(printf '/usr/share/java/%s.jar:' eclipse-{jdt-core,text,osgi} equinox-{common,preferences} \
    eclipse-core-{runtime,resources,jobs,contenttype,filesystem} osgi.cmpn)
java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$class_path" tools/FormatJava.java \
    plugin/formatter.properties "$mode" "${files[@]}"
checkstyle -c plugin/checkstyle.xml "${files[@]}" | { grep -vE '^(Starting audit|Audit done)' || true; }
