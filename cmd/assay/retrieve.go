package main

import "github.com/spf13/cobra"

func (c *cli) retrieveCommand() *cobra.Command { return &cobra.Command{Use: "retrieve", Hidden: true} }
