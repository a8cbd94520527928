package lexical

import "unicode"

// Invisible reports whether a model reads a character that a person does not see.
func Invisible(r rune) bool {
	return r != '\n' && r != '\t' && r != '\r' &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
