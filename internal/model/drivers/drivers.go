// Package drivers gathers every vendor's driver. It is apart from package model
// because the vendors' SDKs are slow to compile.
package drivers

import (
	"atrium/internal/model"
	"atrium/internal/model/anthropic"
	"atrium/internal/model/google"
	"atrium/internal/model/openai"
)

// All returns the drivers that a [model.Service] needs.
func All() model.Drivers {
	return model.Drivers{
		Chat:      openai.Chat{},
		Responses: openai.Responses{},
		Anthropic: anthropic.Driver{},
		Google:    google.Driver{},
	}
}
