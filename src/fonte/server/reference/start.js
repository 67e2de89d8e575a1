SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  validatorUrl: null, // the default sends the reference's address to swagger.io
  defaultModelsExpandDepth: 0,
  deepLinking: true,
});
