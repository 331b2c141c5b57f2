package finding

// Rule is a kind of mistake. Its name is promised to users.
type Rule struct {
	Name string `json:"name"`
	// Severity is the usual one; Reason says when a finding has the other.
	Severity Severity `json:"severity"`
	// Command is the only command that reports it, if there is one.
	Command string `json:"command,omitempty"`
	Summary string `json:"summary"`
	Reason  string `json:"reason"`
	// Consequence and About are those that its findings start with.
	Consequence Consequence `json:"-"`
	About       About       `json:"-"`
}

// InFile returns a finding about a file as a whole.
func (r Rule) InFile(file, message, hint string) Finding {
	return Finding{
		Rule: r.Name, Severity: r.Severity, Consequence: r.Consequence, About: r.About,
		File: file, Line: 1, Column: 1, Message: message, Hint: hint,
	}
}
