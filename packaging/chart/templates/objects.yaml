{{- /* The objects are read as data, because the addon's own variables look like Helm's. */}}
{{- if ne .Release.Namespace "berth-system" }}
  {{- fail "Berth runs in berth-system: pass --namespace berth-system" }}
{{- end }}
{{- $image := index .Chart.Annotations "berth.sh/image" }}
{{- $objects := .Files.Get "objects.yaml" | replace (print "image: " $image) (print "image: " (.Values.image | default $image | quote)) }}
{{- range splitList "\n---\n" $objects }}
  {{- $object := fromYaml . }}
  {{- if eq $object.kind "Service" }}
    {{- $_ := mergeOverwrite $object.spec $.Values.service.spec }}
    {{- with $.Values.service.annotations }}
      {{- $_ := mergeOverwrite $object.metadata (dict "annotations" .) }}
    {{- end }}
  {{- end }}
  {{- /* Namespaces outlast a release, so that clusters and addons still trust the next one. */}}
  {{- if eq $object.kind "Namespace" }}
    {{- $_ := mergeOverwrite $object.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
  {{- end }}
  {{- /* The release's own namespace must exist before it does. */}}
  {{- if not (and (eq $object.kind "Namespace") (eq $object.metadata.name $.Release.Namespace)) }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
