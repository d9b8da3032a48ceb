<?xml version="1.0" encoding="UTF-8"?>
<settings>
  <mirrors>
    <!-- Apicurio's POMs name repositories of their own. Everything that this build needs is in Maven's default one. -->
    <mirror>
      <id>nowhere</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:///dev/null</url>
    </mirror>
  </mirrors>
</settings>
