package secret

import (
	"regexp"
	"strings"
)

// urlLogin matches the password in a URL, even one with no scheme, and a token in the place of the user.
var urlLogin = regexp.MustCompile(`([\w.%-]+:)[^\s/@"'$][^\s/@"']*(@[\w.\[-]+)|(https?://?)[^\s/@"':$]+(@)`)

func hideLogins(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return urlLogin.ReplaceAllStringFunc(text, func(login string) string {
		// An image with a tag and a digest has the same form.
		if strings.HasSuffix(login, "@sha256") || strings.HasSuffix(login, "@sha512") {
			return login
		}
		return urlLogin.ReplaceAllString(login, "$1$3"+Mask+"$2$4")
	})
}
