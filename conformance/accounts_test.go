//go:build conformance

package conformance

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
)

// provideServiceAccounts gives each new namespace its default ServiceAccount, as the controller
// manager would. Admission waits a moment for that account, and refuses a Pod without it.
func (c *cluster) provideServiceAccounts() error {
	client, err := coreclient.NewForConfig(c.config)
	if err != nil {
		return err
	}
	namespaces, err := client.Namespaces().Watch(context.Background(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	c.stops = append(c.stops, func() error {
		namespaces.Stop()
		return nil
	})
	go func() {
		for event := range namespaces.ResultChan() {
			namespace, isNamespace := event.Object.(*corev1.Namespace)
			if !isNamespace || event.Type != watch.Added {
				continue
			}
			account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
			_, err := client.ServiceAccounts(namespace.Name).Create(context.Background(), account, metav1.CreateOptions{})
			if err != nil {
				log.Printf("the default ServiceAccount of %s: %v", namespace.Name, err)
			}
		}
	}()
	return nil
}
