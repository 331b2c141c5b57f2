package finding

// Consequence is what becomes of a deployment that has the mistake, if that is an error.
type Consequence int

// The consequences.
const (
	// Fails means that the deployment stops.
	Fails Consequence = iota
	// StoresOther means that it succeeds, and the cluster holds something else than was written.
	StoresOther
	// DeletesData means that it succeeds, and data is gone.
	DeletesData
	// BreaksUsers means that it succeeds, and objects that worked before no longer do.
	BreaksUsers
	// NotKnown is for something that was not checked.
	NotKnown
)

// About says what a finding turns on, and so what else could make it go away.
type About int

// The things that a finding can be about.
const (
	AboutOther About = iota
	// AboutKey holds whatever value the key has.
	AboutKey
	// AboutKeyName is validation that refuses the name of a key in a map.
	AboutKeyName
	// AboutValue is validation, which may read any value of the object.
	AboutValue
	// AboutType is a value of the wrong type.
	AboutType
	// AboutStored holds only because of the object that is already stored.
	AboutStored
	// AboutConversion holds only for a CRD without a conversion webhook.
	AboutConversion
)

// Circumstances say when a mistake strikes and how it was come upon, where its message alone would mislead.
// Package report words them.
type Circumstances struct {
	// Removal is set if it strikes when a chart that is gone is uninstalled.
	Removal bool
	// FreshInstall is set if it stops only an install on a fresh cluster, and AnyUpgrade if every upgrade that follows.
	FreshInstall, AnyUpgrade bool
	// Hook is the event of a hook that no install or upgrade runs.
	Hook string
	// OldSide is set if it is in the old side of a comparison.
	OldSide bool
	// Recreated is set if the deployer deletes the stored object before it sends the one that is refused.
	Recreated bool
	// DefaultSetting is set if it holds for a default of the server that the configuration has not confirmed.
	DefaultSetting bool
	// ServerSide is set if client-side apply would take the object.
	ServerSide bool
	// FluxSince is the first release of Flux that it holds for, if the tree does not say which it has.
	FluxSince string
	// ChartFile is the file of a remote chart that it is in. The finding then stands where a person can edit.
	ChartFile string
	// Definition is the file of the CRD that it was judged by, where there are several.
	Definition string
}

// SchemaChange is what a finding says about a field of a CRD's objects.
type SchemaChange struct {
	// Field is written as messages print it, such as spec.hours[]. It is "" for the object itself.
	Field string
	// Facts say what changed, and not where.
	Facts string
}

// StopsDeployment tells a refusal from the errors after which a deployment succeeds, having lost or broken something.
func (f Finding) StopsDeployment() bool {
	return f.Severity == Error && f.Consequence == Fails
}
