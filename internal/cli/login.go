package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"atrium/internal/kernel/action"
	"atrium/internal/org/account"
)

func loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Sign in, and save a token for the other commands",
		Long: "Sign in with your password, or with --token, and save a new token for the other commands.\n\n" +
			"Any program that you run can read the saved token, a coding agent too. So it acts as\n" +
			"your assistant, which cannot approve anything or make more tokens, unless you say --personal.",
		Args: cobra.NoArgs,
	}
	c := &client{}
	cmd.Flags().StringVar(&c.URL, "url", "http://"+defaultListen, "the server's address")
	cmd.Flags().StringVar(&c.Token, "token", "", "a personal token to sign in with, instead of a password")
	email := cmd.Flags().String("email", "", "your email")
	personal := cmd.Flags().Bool("personal", false, "save a token that can do all that you can")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		c.URL = strings.TrimSuffix(c.URL, "/")
		if c.Token == "" {
			if err := c.signIn(cmd, *email); err != nil {
				return err
			}
			defer func() { _ = c.post(ctx, "/api/auth/logout", action.None{}, &action.None{}) }() // It expires anyway.
		}
		me, token, err := c.mintToken(ctx, *personal)
		if err != nil {
			return err
		}
		if err := saveLogin(&client{URL: c.URL, Token: token}); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Signed in to %s as %s.\n", c.URL, me.Email)
		return nil
	}
	return cmd
}

func (c *client) signIn(cmd *cobra.Command, email string) error {
	typed := bufio.NewScanner(cmd.InOrStdin())
	if email == "" {
		fmt.Fprint(cmd.ErrOrStderr(), "Email: ")
		typed.Scan()
		email = typed.Text()
	}
	login := account.Login{Email: email}
	fmt.Fprint(cmd.ErrOrStderr(), "Password: ")
	if terminal := int(os.Stdin.Fd()); term.IsTerminal(terminal) {
		password, err := term.ReadPassword(terminal)
		if err != nil {
			return err
		}
		login.Password = string(password)
	} else if typed.Scan() {
		login.Password = typed.Text()
	}
	fmt.Fprintln(cmd.ErrOrStderr())
	c.http.Jar, _ = cookiejar.New(nil) // Never fails.
	return c.post(cmd.Context(), "/api/auth/login", login, &action.None{})
}

func (c *client) mintToken(ctx context.Context, personal bool) (account.Me, string, error) {
	me, err := call[account.Me](ctx, c, "user.me", action.None{})
	if err != nil {
		return me, "", err
	}
	if me.Agent != "" && !personal {
		return me, c.Token, nil // It is an agent's token already.
	}
	host, _ := os.Hostname() // The name only helps to tell tokens apart.
	request := map[string]string{"name": "Command line on " + cmp.Or(host, "a computer")}
	if !personal {
		request["agent"] = me.Assistant
	}
	minted, err := call[struct{ Token string }](ctx, c, "token.create", request)
	return me, minted.Token, err
}

func saveLogin(login *client) error {
	path, err := loginPath()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	text, err := json.Marshal(login)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, text, 0o600)
}
