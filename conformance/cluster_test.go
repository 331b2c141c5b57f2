//go:build conformance

// Package conformance compares crdgate's verdicts with those of a real kube-apiserver and Helm, on loopback.
package conformance

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/cozystack/crdgate/internal/apiserver/kube"
	"github.com/cozystack/crdgate/internal/rules"
)

// cluster is an etcd and a kube-apiserver that live as long as the tests.
type cluster struct {
	assets, folder string
	stops          []func() error
	config         *rest.Config
	client         rest.Interface
	// options make crdgate judge as the release that is running.
	options rules.Options
	// emulates is set if the server has the code of a later release than the one that it acts as.
	emulates bool
}

var live cluster

func TestMain(m *testing.M) {
	status := 1
	if err := live.start(); err != nil {
		log.Print(err)
	} else {
		status = m.Run()
	}
	if err := live.stop(); err != nil {
		log.Print(err)
	}
	os.Exit(status)
}

func (c *cluster) path(name string) string { return filepath.Join(c.folder, name) }

func (c *cluster) start() (err error) {
	if c.assets = os.Getenv("KUBEBUILDER_ASSETS"); c.assets == "" {
		return errors.New(`KUBEBUILDER_ASSETS is not set; run: export KUBEBUILDER_ASSETS="$(hack/install-test-servers.sh)"`)
	}
	if c.folder, err = os.MkdirTemp("", "crdgate-conformance"); err != nil {
		return err
	}
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	if err := c.writeCredentials(ports[2]); err != nil {
		return err
	}
	etcd := "http://127.0.0.1:" + ports[0]
	if err := c.runEtcd(etcd, "http://127.0.0.1:"+ports[1]); err != nil {
		return err
	}
	if err := c.runAPIServer(etcd, ports[2]); err != nil {
		return err
	}
	if err := c.waitUntilReady(); err != nil {
		return err
	}
	return c.provideServiceAccounts()
}

func (c *cluster) runEtcd(clientURL, peerURL string) error {
	return c.run("etcd", "--data-dir="+c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
}

// It has the default admission, feature gates and APIs, except that it calls no admission
// webhook and reconciles no endpoints, so that it dials nothing but etcd.
func (c *cluster) runAPIServer(etcdURL, port string) error {
	return c.run("kube-apiserver", "--etcd-servers="+etcdURL, "--cert-dir="+c.folder, "--secure-port="+port,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--allow-privileged",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--token-auth-file="+c.path("tokens"), "--authorization-mode=RBAC", "--service-account-issuer=https://localhost",
		"--service-account-key-file="+c.path("key"), "--service-account-signing-key-file="+c.path("key"),
		"--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook")
}

func (c *cluster) waitUntilReady() error {
	var last error
	connects := func(ctx context.Context) (bool, error) {
		last = c.connect(ctx)
		return last == nil, nil
	}
	if wait.PollUntilContextTimeout(context.Background(), 200*time.Millisecond, 2*time.Minute, false, connects) != nil {
		output, _ := os.ReadFile(c.path("kube-apiserver.log"))
		return fmt.Errorf("the server is not ready: %w\n%s", last, output[max(len(output)-2000, 0):])
	}
	return nil
}

func freePorts(count int) (ports []string, err error) {
	for range count {
		listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
		if listenErr != nil {
			return nil, listenErr
		}
		defer func() { err = errors.Join(err, listener.Close()) }()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func (c *cluster) writeCredentials(port string) error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	token := rand.Text()
	kubeconfig := fmt.Sprintf(`current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%s", certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
`, port, c.path("apiserver.crt"), token)
	return errors.Join(
		os.WriteFile(c.path("key"), keyPEM, 0o600),
		os.WriteFile(c.path("tokens"), []byte(token+",test,test,system:masters\n"), 0o600),
		os.WriteFile(c.path("kubeconfig"), []byte(kubeconfig), 0o600))
}

// runControllers runs some until a test ends. The other tests count on there being none.
func (c *cluster) runControllers(t *testing.T, names string) {
	require.NoError(t, c.run("kube-controller-manager", "--kubeconfig="+c.path("kubeconfig"), "--controllers="+names,
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"))
	last := len(c.stops) - 1
	stop := c.stops[last]
	c.stops = c.stops[:last]
	t.Cleanup(func() { assert.NoError(t, stop()) })
}

func (c *cluster) run(program string, arguments ...string) error {
	if _, err := os.Stat(filepath.Join(c.assets, program)); err != nil {
		return err
	}
	output, err := os.Create(c.path(program + ".log"))
	if err != nil {
		return err
	}
	// The shell ends the program when its input closes, which also happens if the tests crash.
	supervisor := []string{"-c", `"$@" & read _; kill -KILL $!; wait`, "sh", filepath.Join(c.assets, program)}
	command := exec.Command("sh", append(supervisor, arguments...)...)
	command.Stdout, command.Stderr = output, output
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		c.stops = append(c.stops, func() error { return errors.Join(input.Close(), command.Wait()) })
	}
	return errors.Join(err, output.Close())
}

func (c *cluster) connect(ctx context.Context) error {
	config, err := clientcmd.BuildConfigFromFlags("", c.path("kubeconfig"))
	if err != nil {
		return err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	c.config = config
	c.client = client.RESTClient()
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		if err := c.client.Get().AbsPath(path).Do(ctx).Error(); err != nil {
			return err
		}
	}
	version, err := client.ServerVersion()
	if err != nil {
		return err
	}
	release := version.GitVersion
	if version.EmulationMinor != "" {
		release = version.EmulationMajor + "." + version.EmulationMinor
		c.emulates = version.EmulationMinor != version.Minor
	}
	c.options.Version, err = kube.ParseVersion(release)
	log.Printf("kube-apiserver %s as %s", version.GitVersion, c.options.Version)
	return err
}

func (c *cluster) stop() (err error) {
	for _, stop := range slices.Backward(c.stops) {
		err = errors.Join(err, stop())
	}
	return errors.Join(err, os.RemoveAll(c.folder))
}
