package circuit

import (
	"regexp"

	"github.com/consensys/gnark/logger"
	"github.com/rs/zerolog"
)

// gnark's solver words its errors with the wires' values, and logs each to standard output, bare,
// before it returns it. Its logger is a plain variable, so this is the only safe time to change it.
func init() {
	logger.Set(discreet(logger.Logger()))
}

// discreet is log without the errors that have no message of their own.
func discreet(log zerolog.Logger) zerolog.Logger {
	return log.Hook(zerolog.HookFunc(func(event *zerolog.Event, level zerolog.Level, message string) {
		if level == zerolog.ErrorLevel && message == "" {
			event.Discard()
		}
	}))
}

// public is what is known to hold no value, at the start of a solver's error.
var public = regexp.MustCompile(`^(constraint #\d+ is not satisfied|invalid witness size.*|solver missing hint.*)`)

// redacted is a solver's error whose text is safe to log.
type redacted struct{ cause error }

func (r redacted) Error() string {
	known := public.FindString(r.cause.Error())
	if known == r.cause.Error() {
		return known
	}
	if known == "" {
		known = "the solver or a hint failed"
	}
	return "proofmill: " + known + "; errors.Unwrap gives gnark's words, which may hold secret values"
}

func (r redacted) Unwrap() error {
	return r.cause
}
