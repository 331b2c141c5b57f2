package finding

// CRDPlace says what a finding in a CRD is about, in the terms of the custom resource.
type CRDPlace struct {
	Group, Kind string
	// Version is "" outside spec.versions.
	Version string
	// Steps lead from the custom resource to the field. There are none for the resource as a whole.
	Steps []SchemaStep
	// Keyword is the key of the schema, the version or the spec that the finding is at or beneath, or "".
	Keyword string
	// Entry tells apart the entries of a keyword: it is a CEL rule's text, or a column's path.
	Entry string
}

// SchemaStep is a property or, if IsElement, a list's items or a map's values.
type SchemaStep struct {
	Property  string
	IsElement bool
}
