# Finds a JDK of version 17 or later. Debian's own comes first, since it finds SWT's libraries.
if(NOT JAVA_HOME)
    file(GLOB JAVA_HOME /usr/lib/jvm/java-17-openjdk-*)
endif()
find_package(Java 17 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH jdk_programs)
cmake_path(GET jdk_programs PARENT_PATH PATHLINE_JDK)
