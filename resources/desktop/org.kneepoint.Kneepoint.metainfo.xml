<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kneepoint.Kneepoint</id>
  <name>Kneepoint</name>
  <summary>Draw, run and explain HTTP stress tests</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Draw a load, run it, and watch throughput, errors and latency beside simulated models. Kneepoint finds the server's
      breaking point, predicts profiles that were not run, and says whether two measurements differ.
    </p>
    <p>It imports curl commands, HAR files, and JMeter plans and results, and writes reports as HTML, PDF and CSV.</p>
  </description>
  <launchable type="desktop-id">org.kneepoint.Kneepoint.desktop</launchable>
  <provides>
    <binary>kneepoint</binary>
    <mediatype>application/x-kneepoint-run</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
