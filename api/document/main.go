// Command document prints the OpenAPI document.
package main

import (
	"log"
	"os"

	"assay/api"
)

func main() {
	data, err := api.Document()
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	if err != nil {
		log.Fatal(err)
	}
}
