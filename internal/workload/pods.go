// Package workload asks what becomes of stored objects: whether the server takes the Pods and claims that their
// controllers make, and whether those can start.
package workload

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/kubernetes/pkg/controller"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/cozystack/crdgate/internal/apiserver/builtin"
	"github.com/cozystack/crdgate/internal/cluster"
	"github.com/cozystack/crdgate/internal/manifest"
)

var templates = map[string]manifest.Path{
	"Pod":                   {},
	"ReplicationController": manifest.Keys("spec", "template"),
	"Deployment.apps":       manifest.Keys("spec", "template"),
	"ReplicaSet.apps":       manifest.Keys("spec", "template"),
	"StatefulSet.apps":      manifest.Keys("spec", "template"),
	"DaemonSet.apps":        manifest.Keys("spec", "template"),
	"Job.batch":             manifest.Keys("spec", "template"),
	"CronJob.batch":         manifest.Keys("spec", "jobTemplate", "spec", "template"),
}

// TemplateOf returns where an object has the metadata and the spec of a Pod. For a Pod, that is its top.
func TemplateOf(object *manifest.Object) (template manifest.Spot, hasOne bool) {
	path, hasOne := templates[object.GVK().GroupKind().String()]
	return manifest.Spot{Object: object, Path: path}, hasOne
}

// brood is what the controller of a workload makes.
type brood struct {
	pod *corev1.Pod
	// claims are those of one Pod, in the order of their templates.
	claims []corev1.PersistentVolumeClaim
	count  int
	// surges is set if a rollout needs one more Pod before an old one goes.
	surges bool
}

// broodOf returns nil for an object that is no workload, or that does not decode.
func broodOf(object *cluster.Object) *brood {
	var made *brood
	var err error
	switch object.ID.GroupKind.String() {
	case "Deployment.apps":
		made, err = decoded(object, ofDeployment)
	case "StatefulSet.apps":
		made, err = decoded(object, ofStatefulSet)
	case "DaemonSet.apps":
		made, err = decoded(object, ofDaemonSet)
	case "Job.batch":
		made, err = decoded(object, ofJob)
	case "CronJob.batch":
		made, err = decoded(object, ofCronJob)
	}
	if err != nil {
		return nil
	}
	return made
}

func decoded[T any, P interface {
	*T
	runtime.Object
}](object *cluster.Object, broodOf func(P) *brood) (*brood, error) {
	typed, err := builtin.Decode[T, P](object.Value())
	if err != nil {
		return nil, err
	}
	return broodOf(typed), nil
}

// podOf takes the kind and the name of the Pod's owner, and the labels that its controller adds.
func podOf(template *corev1.PodTemplateSpec, workload metav1.Object, kind, owner string, labels map[string]string) *corev1.Pod {
	reference := &metav1.OwnerReference{
		APIVersion: "apps/v1", Kind: kind, Name: owner, UID: workload.GetUID(), Controller: new(true),
	}
	if kind == "Job" {
		reference.APIVersion = "batch/v1"
	}
	parent := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: owner}}
	pod, _ := controller.GetPodFromTemplate(template, parent, reference) // It has metadata.
	pod.APIVersion, pod.Kind, pod.Namespace = "v1", "Pod", workload.GetNamespace()
	pod.Name = pod.GenerateName[:min(len(pod.GenerateName), names.MaxGeneratedNameLength)] + "xxxxx"
	maps.Copy(pod.Labels, labels)
	return pod
}

// hash has the length that most hashes of a template have.
const hash = "5d8f7c9b64"

func ofDeployment(d *appsv1.Deployment) *brood {
	labels := map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	made := &brood{pod: podOf(&d.Spec.Template, d, "ReplicaSet", d.Name+"-"+hash, labels), count: int(*d.Spec.Replicas)}
	if update := d.Spec.Strategy.RollingUpdate; update != nil {
		surge, _ := intstr.GetScaledValueFromIntOrPercent(update.MaxSurge, made.count, true) // The server has validated both.
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(update.MaxUnavailable, made.count, false)
		made.surges = surge > 0 && unavailable == 0
	}
	return made
}

// ofStatefulSet follows newStatefulSetPod, which is private, in pkg/controller/statefulset of Kubernetes 1.37.
func ofStatefulSet(set *appsv1.StatefulSet) *brood {
	name := fmt.Sprint(set.Name, "-", max(*set.Spec.Replicas-1, 0))
	pod := podOf(&set.Spec.Template, set, "StatefulSet", set.Name, map[string]string{
		appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: "0", appsv1.StatefulSetRevisionLabel: set.Name + "-" + hash,
	})
	pod.Name, pod.Spec.Hostname, pod.Spec.Subdomain = name, name, set.Spec.ServiceName
	made := &brood{pod: pod, count: int(*set.Spec.Replicas)}
	for _, claim := range set.Spec.VolumeClaimTemplates {
		volume := corev1.Volume{Name: claim.Name}
		claim.APIVersion, claim.Kind, claim.Namespace, claim.Name = "v1", "PersistentVolumeClaim", set.Namespace, claim.Name+"-"+name
		claim.Labels = labels.Merge(claim.Labels, set.Spec.Selector.MatchLabels)
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}
		// The claims go last, so that the other volumes keep their indexes.
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(other corev1.Volume) bool { return other.Name == volume.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		made.claims = append(made.claims, claim)
	}
	return made
}

// ofDaemonSet counts one Node.
func ofDaemonSet(set *appsv1.DaemonSet) *brood {
	template := daemonutil.CreatePodTemplate(set.Spec.Template, new(int64(1)), hash)
	return &brood{pod: podOf(&template, set, "DaemonSet", set.Name, nil), count: 1}
}

// ofJob counts one Pod, since the others can wait for its end.
func ofJob(job *batchv1.Job) *brood {
	labels := map[string]string{batchv1.JobNameLabel: job.Name, "job-name": job.Name}
	made := &brood{pod: podOf(&job.Spec.Template, job, "Job", job.Name, labels)}
	if job.Spec.Suspend == nil || !*job.Spec.Suspend {
		made.count = 1
	}
	return made
}

func ofCronJob(cron *batchv1.CronJob) *brood {
	job := &batchv1.Job{ObjectMeta: cron.ObjectMeta, Spec: cron.Spec.JobTemplate.Spec}
	job.Name += "-29000000" // The minute of its start.
	job.Spec.Suspend = cron.Spec.Suspend
	return ofJob(job)
}

func toMap(object runtime.Object) map[string]any {
	value, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object) // An API type converts.
	return value
}
