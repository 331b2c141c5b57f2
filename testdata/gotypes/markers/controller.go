package markers

// +kubebuilder:rbac:groups=core,resources=configmaps,verbs=*

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get
// want ignored-marker: may not list secrets
// +kubebuilder:rbac:groups="",resources=configmaps;secrets,verbs=list
func Reconcile() {
	// want ignored-marker: may not get jobs.batch
	// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get
}

// want ignored-marker: lacks its plus
// kubebuilder:rbac:groups=apps,resources=deployments,verbs=get

// +kubebuilder:rbac:groups="",resources=pods,verbs=get

// Reconciler has its marker one blank line away.
// want ignored-marker: may not get nodes
// +kubebuilder:rbac:groups="",resources=nodes,verbs=get
type Reconciler struct{}

// want ignored-marker: the webhook w.example.com
// +kubebuilder:webhook:path=/v,mutating=false,failurePolicy=fail,sideEffects=None,groups=a,resources=b,verbs=create,versions=v1,name=w.example.com,admissionReviewVersions=v1
var _ = Reconciler{}

// +kubebuilder:scaffold:imports
