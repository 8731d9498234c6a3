<?xml version="1.0" encoding="utf-8"?>
{% macro counts(runs, more=0, failing=0) -%}
tests="{{ runs | length + more }}" failures="{{ runs | selectattr('status', 'eq', 'failed') | list | length + failing }}" errors="0" skipped="{{ runs | selectattr('status', 'eq', 'skipped') | list | length }}" time="{{ runs | sum('seconds') | round(2) }}"
{%- endmacro %}
{# A failure of the gate is an extra test case, or a CI page would be all green. #}
{% set extra = (report.verdict.problems | length > (report.failures | length > 0)) | int %}
<testsuites name="dovela" {{ counts(report.merged.runs, extra, extra) }}>
{% for bench, runs in report.merged.runs | groupby("bench", case_sensitive=true) %}
  <testsuite name="{{ bench }}" {{ counts(runs) }}>
  {% for run in runs %}
    <testcase classname="{{ bench }}.{{ run.sequence }}" name="{{ run.case ~ '-' if run.case }}{{ run.target }}-{{ run.simulator }}-{{ run.seed }}" time="{{ run.seconds }}">
    {% if run.status == "failed" %}
      <failure message="{{ run.message }}">{{ run.replay }}</failure>
    {% elif run.status == "skipped" %}
      <skipped message="{{ run.message }}"/>
    {% endif %}
    </testcase>
  {% endfor %}
  </testsuite>
{% endfor %}
{% if extra %}
  <testsuite name="gate" {{ counts([], 1, 1) }}>
    <testcase classname="report" name="gate" time="0">
      <failure message="the gate failed">{{ report.verdict.problems | join("\n") }}</failure>
    </testcase>
  </testsuite>
{% endif %}
</testsuites>
