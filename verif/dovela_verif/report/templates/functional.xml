<?xml version="1.0" encoding="utf-8"?>
{% set place = 'file="1" line="1" inlineCount="1"' | safe %}
<UCIS ucisVersion="1.0" writtenBy="dovela" writtenTime="{{ now.strftime('%Y-%m-%dT%H:%M:%S') }}">
  <sourceFiles fileName="dovela_verif/benches" id="1"/>
  <historyNodes historyNodeId="0" logicalName="regression" testStatus="{{ report.verdict.passed | lower }}" seed="{{ report.record.seeds | join(',') }}" date="{{ now.strftime('%Y-%m-%dT%H:%M:%S') }}" toolCategory="UCIS:simulator" ucisVersion="1.0" vendorId="dovela" vendorTool="dovela" vendorToolVersion="{{ version }}"/>
  <instanceCoverages name="dovela" key="0" moduleName="dovela">
    <id {{ place }}/>
  {% for group, members in by_group(items).items() %}
    <covergroupCoverage>
      <cgInstance name="{{ group }}" key="{{ loop.index0 }}">
        <options/>
        <cgId cgName="{{ group }}" moduleName="dovela"><cginstSourceId {{ place }}/><cgSourceId {{ place }}/></cgId>
      {% set indices = {} %}
      {% for item in members if views.axes(item) | length == 1 %}
        {% set _ = indices.update({views.axes(item)[0]: report.places[item] | map(attribute="name") | list}) %}
        <coverpoint name="{{ views.axes(item)[0] }}" key="{{ loop.index0 }}">
          <options/>
        {% for bin in report.places[item] %}
          <coverpointBin name="{{ bin.name }}" key="{{ loop.index0 }}" type="bins"><range from="{{ loop.index0 }}" to="{{ loop.index0 }}"><contents coverageCount="{{ bin.hits }}"/></range></coverpointBin>
        {% endfor %}
        </coverpoint>
      {% endfor %}
      {% for item in members if views.axes(item) | length > 1 %}
        {% set crossed = views.axes(item) %}
        <cross name="{{ crossed | join('_x_') }}" key="{{ loop.index0 }}">
          <options/>
        {% for axis in crossed %}
          <crossExpr>{{ axis }}</crossExpr>
        {% endfor %}
        {% for bin in report.places[item] %}
          <crossBin name="{{ bin.name }}" key="{{ loop.index0 }}" type="bins">{% for name in bin.name.split(",") %}<index>{{ indices[crossed[loop.index0]].index(name) }}</index>{% endfor %}<contents coverageCount="{{ bin.hits }}"/></crossBin>
        {% endfor %}
        </cross>
      {% endfor %}
      </cgInstance>
    </covergroupCoverage>
  {% endfor %}
  </instanceCoverages>
</UCIS>
