package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func (c *cli) tokenCommand() *cobra.Command {
	var header bool
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print the token that the API requires",
		Long: "Print the token that the API requires as \"Authorization: Bearer TOKEN\".\n\n" +
			"It is ASSAY_TOKEN if that is set. Otherwise it is the home's own, which is made when first needed.",
		Example: "  assay token --header | curl -H @- http://127.0.0.1:3000/api/runs",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if header {
				if url, token, err := c.target(); err != nil {
					return err
				} else if url != "" && token == "" {
					return errors.New("ASSAY_URL is not this home's server; set ASSAY_TOKEN to that server's token")
				}
			}
			token, err := c.token()
			if err != nil {
				return err
			}
			return c.print(map[string]string{"token": token}, func(out *table) {
				if header {
					token = "Authorization: Bearer " + token
				}
				out.line("%s", token)
			})
		},
	}
	cmd.Flags().BoolVar(&header, "header", false,
		"print the whole header, for curl -H @-: other users can read a command's arguments")
	return cmd
}

// token is what this home's server requires.
func (c *cli) token() (string, error) {
	if token := c.config.Env.Get("ASSAY_TOKEN"); token != "" {
		return token, nil
	}
	return homeToken(c.config.Home)
}
