package source

import "sync"

// Streams remembers standard input and pipes, which can be read only once, for the searches that share it.
// The zero value is ready for use.
type Streams struct {
	mutex  sync.Mutex
	byName map[string]File
}

// shared returns the first stream that was found under this one's name. A nil Streams remembers nothing.
func (s *Streams) shared(stream File) File {
	if s == nil {
		return stream
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if first, isKnown := s.byName[stream.Name]; isKnown {
		return first
	}
	if s.byName == nil {
		s.byName = map[string]File{}
	}
	s.byName[stream.Name] = stream
	return stream
}
