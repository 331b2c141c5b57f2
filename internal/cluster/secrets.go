package cluster

import (
	"regexp"

	"github.com/cozystack/crdgate/internal/manifest"
)

// Read returns a copy of an object as a client reads it, for whoever hands it to a template.
// The values of a Secret may then go anywhere, so the report is searched for them.
func (c *Cluster) Read(object *Object) *manifest.Object {
	read := &manifest.Object{Value: object.Value(), Marks: object.Written.Marks}
	c.NoteSecrets(read)
	return read
}

// NoteSecrets is what Read does for an object that is handed on in another way.
func (c *Cluster) NoteSecrets(object *manifest.Object) {
	object.AddSecretsTo(c.options.Secrets)
}

// namingKey matches the fields by which an object names itself, another object, or where to get something.
var namingKey = regexp.MustCompile(`^(?:name|namespace|\w+Name|\w+Namespace|url|path|chart|version|tag|semver|digest|valuesKey)$`)

// noteNames tells the last search of the report which names derive from secrets, and which are public.
func (c *Cluster) noteNames(object *Object) {
	written := object.Written
	if !written.IsMarked(manifest.Secret, namePath) {
		c.options.Secrets.AddPublic(object.ID.Name)
	}
	for _, mark := range written.Marks {
		if mark.Kind != manifest.Secret {
			continue
		}
		for _, path := range append(mark.Path.Descendants(written.Value), mark.Path) {
			value, _ := path.Get(written.Value)
			if name, isText := value.(string); isText && !mark.InKey && namingKey.MatchString(path.LastKey()) {
				c.options.Secrets.AddName(name, mark.TextsIn(name)...)
			}
		}
	}
}

// conceal takes the secrets of the stored object out of the findings on its successor, whose own are out already.
func (c *Cluster) conceal(answer *Answer) {
	crd := c.crds.get(answer.ID.GroupKind)
	for i := range answer.Findings {
		found := &answer.Findings[i]
		found.SelfContained = true
		found.FromOutside = found.FromOutside || crd != nil && crd.Written.IsOutside()
		if old := answer.Previous; old != nil && len(old.Written.Marks) > 0 {
			old.Written.Conceal(found, manifest.ParseFieldPath(found.Path, old.Written.Value))
		}
	}
}
