<!-- Logging for every module's tests. -Dsluice.test.log=INFO shows more. -->
<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n%ex{8}</pattern>
    </encoder>
  </appender>
  <logger name="io.sluice" level="${sluice.test.log:-ERROR}"/>
  <root level="${sluice.test.libraries.log:-ERROR}">
    <appender-ref ref="err"/>
  </root>
</configuration>
