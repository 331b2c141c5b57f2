// Package scratch makes temporary folders, and knows them all, so that a run which is interrupted leaves none behind.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

var made struct {
	mutex   sync.Mutex
	folders []string
}

// Make returns a new folder.
func Make() (string, error) {
	made.mutex.Lock()
	defer made.mutex.Unlock()
	folder, err := os.MkdirTemp("", "crdgate-")
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to one that can be written", err)
	}
	made.folders = append(made.folders, folder)
	return folder, nil
}

// Remove deletes a folder that Make has returned.
func Remove(folder string) error {
	err := os.RemoveAll(folder)
	made.mutex.Lock()
	defer made.mutex.Unlock()
	made.folders = slices.DeleteFunc(made.folders, func(other string) bool { return other == folder })
	return err
}

// RemoveAll deletes the folders that are left.
func RemoveAll() (err error) {
	made.mutex.Lock()
	defer made.mutex.Unlock()
	for _, folder := range made.folders {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	made.folders = nil
	return err
}
