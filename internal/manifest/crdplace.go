package manifest

import "github.com/cozystack/crdgate/internal/finding"

// crdPlace returns nil unless the object is a CRD and the path is in its spec.
func (o *Object) crdPlace(path Path) *finding.CRDPlace {
	if o.Kind() != CRDKind || len(path) < 2 || path[0].Key != "spec" {
		return nil
	}
	place := &finding.CRDPlace{Group: o.Text("spec", "group"), Kind: o.Text("spec", "names", "kind")}
	if len(path) < len(VersionPath(0)) || path[1].Key != "versions" {
		place.Keyword = path[1].Key
		return place
	}
	version := path[2].Index
	place.Version = o.textAt(VersionPath(version).Key("name"))
	at := len(VersionPath(version))
	if path.Within(SchemaPath(version)) {
		place.Steps, at = schemaSteps(path)
	}
	if at == len(path) {
		return place
	}
	place.Keyword = path[at].Key
	if at+1 == len(path) {
		return place
	}
	switch entry := path[:at+2]; place.Keyword {
	case "required":
		place.Steps = append(place.Steps, finding.SchemaStep{Property: o.textAt(entry)})
	case "x-kubernetes-validations":
		place.Entry = o.textAt(entry.Key("rule"))
	case "additionalPrinterColumns", "selectableFields":
		place.Entry = o.textAt(entry.Key("jsonPath"))
	}
	return place
}

// schemaSteps also returns the index in the path of the first step that leads to no field.
func schemaSteps(path Path) (steps []finding.SchemaStep, end int) {
	for end = len(SchemaPath(0)); end < len(path); end++ {
		switch key := path[end].Key; {
		case key == "properties" && end+1 < len(path):
			end++
			steps = append(steps, finding.SchemaStep{Property: path[end].Key})
		case key == "items", key == "additionalProperties":
			steps = append(steps, finding.SchemaStep{IsElement: true})
		default:
			return steps, end
		}
	}
	return steps, end
}

func (o *Object) textAt(path Path) string {
	value, _ := path.Get(o.Value)
	text, _ := value.(string)
	return text
}
