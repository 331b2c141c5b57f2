package resolver

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/cozystack/crdgate/internal/remote"
	"github.com/cozystack/crdgate/internal/source"
	"github.com/cozystack/crdgate/internal/source/artifact"
)

// Base returns the files of a remote entry of a kustomization, and the entry's path among them. They are nil if it has
// not been fetched.
func (r Resolver) Base(address string) (files *artifact.Artifact, within string) {
	if isFile(address) {
		stored, found := r.Find(remote.File{URL: address})
		if !found {
			return nil, ""
		}
		return artifact.FromFile(source.Place{Path: stored, Name: Address(address), Revision: fetchedCopy}), ""
	}
	// An origin is the only public way to kustomize's parser of git addresses.
	origin := new(resource.Origin).Append(strings.TrimPrefix(address, "git::"))
	repository := remote.Repository{URL: origin.Repo, Ref: origin.Ref, Submodules: !strings.Contains(address, "submodules=false")}
	folder, found := r.Repository(repository)
	if !found {
		return nil, ""
	}
	return artifact.FromTree(folder, artifact.Packing{}), origin.Path
}

// BasesThrough is Base for a unit whose reads are noted.
func (r Resolver) BasesThrough(reader *source.Reader) func(address string) (*artifact.Artifact, string) {
	return func(address string) (*artifact.Artifact, string) {
		files, within := r.Base(address)
		if files == nil {
			return nil, ""
		}
		return files.Through(reader), within
	}
}

// isFile goes by the form of an address. kustomize itself tries to download it, and clones if that fails.
func isFile(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return false
	}
	has := func(sign string) bool { return strings.Contains(parsed.Path, sign) }
	switch {
	case has("//") || has(".git/") || has("/_git/") || strings.HasSuffix(parsed.Path, ".git"):
		return false
	case slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(parsed.Path)):
		return true
	}
	isForge := slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, parsed.Host) && !has("/releases/")
	return !isForge && !parsed.Query().Has("ref") && !parsed.Query().Has("version")
}
