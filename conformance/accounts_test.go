//go:build conformance

package conformance

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
)

// provideServiceAccounts gives each new namespace its default ServiceAccount, as the controller
// manager would. Admission waits a moment for that account, and refuses a Pod without it.
func (c *cluster) provideServiceAccounts() error {
	client, err := coreclient.NewForConfig(c.config)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.stops = append(c.stops, func() error {
		cancel()
		return nil
	})
	provide := func(added any) {
		namespace := added.(*corev1.Namespace).Name
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
		_, err := client.ServiceAccounts(namespace).Create(ctx, account, metav1.CreateOptions{})
		if err != nil {
			log.Printf("the default ServiceAccount of %s: %v", namespace, err)
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.RESTClient(), "namespaces", metav1.NamespaceAll, fields.Everything()),
		ObjectType:    &corev1.Namespace{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: provide},
	})
	go informer.RunWithContext(ctx)
	return nil
}
