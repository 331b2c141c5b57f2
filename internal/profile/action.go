package profile

import "fmt"

// Method is the way in which an object is sent to the server.
type Method string

// The methods.
const (
	// EitherMethod is for files that people apply as they like, which must then survive both of the others.
	EitherMethod Method = ""
	ServerSide   Method = "server-side"
	ClientSide   Method = "client-side"
)

// CRDPolicy is what is done with a chart's crds/.
type CRDPolicy string

// The policies, by the names that a HelmRelease has for them.
const (
	Skip          CRDPolicy = "Skip"
	Create        CRDPolicy = "Create"
	CreateReplace CRDPolicy = "CreateReplace"
)

// HookRendering is how hooks pass through a post-renderer.
type HookRendering string

// The ways, by the names that a HelmRelease has for them.
const (
	NoHooks HookRendering = "nohooks"
	// Combined sends them with the manifest, and Separate after it.
	Combined HookRendering = "combined"
	Separate HookRendering = "separate"
)

// Action is how one Helm install or upgrade is run.
type Action struct {
	Helm HelmVersion
	// Manager owns the applied fields, and Force takes them from other managers.
	Manager string
	Force   bool
	Method  Method
	// Replace sends each object whole in the place of a client-side patch.
	Replace bool
	// Hooks runs the hooks, and Schema checks the values against their schema.
	Hooks, Schema bool
	// Adopt takes over an object that is there already, whoever it belongs to.
	Adopt           bool
	CreateNamespace bool
	// PostRender passes the manifest through kustomize, which refuses an object or a key that is there twice.
	PostRender      bool
	PostRenderHooks HookRendering
	CRDs            CRDPolicy
	// SkipsEmptyCRDFiles takes a file of crds/ that holds no object, and OnlyCRDs leaves out all other kinds there.
	SkipsEmptyCRDFiles, OnlyCRDs bool
	// CRDMethod is how crds/ reaches the cluster. Where no upgrade applies it, people do.
	CRDMethod Method
}

// Actions are the two ways in which a deployer runs a release.
type Actions struct {
	Install, Upgrade Action
}

// WithMethod returns the actions as Helm's --server-side flag leaves them.
func (a Actions) WithMethod(method Method) Actions {
	a.Install.Method = method
	a.Upgrade.Method = method
	if method == ClientSide {
		// Without a patch of the server's, Helm only creates what crds/ has.
		a.Install.CRDs = Create
	}
	if method == ClientSide || a.Install.CRDMethod != EitherMethod {
		a.Install.CRDMethod = method
		a.Upgrade.CRDMethod = method
	}
	return a
}

// MethodOf returns the method that a serverSide setting names.
func MethodOf(isServerSide bool) Method {
	if isServerSide {
		return ServerSide
	}
	return ClientSide
}

// Helm returns the actions of helm upgrade --install --create-namespace.
func Helm() Actions {
	install := Action{
		Manager: "helm", Method: ServerSide, Hooks: true, Schema: true, CreateNamespace: true,
		CRDs: CreateReplace, CRDMethod: EitherMethod,
	}
	upgrade := install
	upgrade.CRDs = Skip
	return Actions{Install: install, Upgrade: upgrade}
}

// Deployer is a program that runs Helm's code, as users name it. The zero value stands for Helm itself.
type Deployer string

// The deployers.
const (
	HelmCLI        Deployer = "helm"
	HelmController Deployer = "flux"
)

// ActionsOf returns how a deployer runs a chart that is given on its own, and so brings its namespace with it.
func (p Profile) ActionsOf(deployer Deployer) (Actions, error) {
	switch deployer {
	case "", HelmCLI:
		return Helm(), nil
	case HelmController:
		actions := p.Flux.Actions()
		actions.Install.CreateNamespace = true
		return actions, nil
	}
	return Actions{}, fmt.Errorf("unknown deployer %q: use %s or %s", deployer, HelmCLI, HelmController)
}
