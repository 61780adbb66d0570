// Loads the catalog through Vendure's own importer, and waits for the search index.
const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const core = require("@vendure/core");
const config = require("./config.cjs");

const catalog = JSON.parse(readFileSync(process.argv[2], "utf8"));
const onShelves = (numbers) => [
  {
    code: "facet-value-filter",
    args: { facetValueNames: numbers.map((at) => `shelf${at}`), containsAny: true },
  },
];
const parents = [...new Set(catalog.shelves.map(([parent]) => parent))];
const initial = {
  defaultLanguage: "en",
  defaultZone: "Gulf",
  countries: [{ name: "Saudi Arabia", code: "SA", zone: "Gulf" }],
  taxRates: [{ name: "VAT", percentage: 15 }],
  shippingMethods: [{ name: "Courier", price: 2500 }],
  paymentMethods: [
    {
      name: "cash",
      handler: {
        code: core.dummyPaymentHandler.code,
        arguments: [{ name: "automaticSettle", value: "false" }],
      },
    },
  ],
  collections: [
    ...parents.map((name, at) => ({
      name,
      slug: `parent${at}`,
      filters: onShelves(catalog.shelves.flatMap(([parent], n) => (parent === name ? [n] : []))),
    })),
    ...catalog.shelves.map(([parentName, name], at) => ({
      name,
      parentName,
      slug: `shelf${at}`,
      inheritFilters: false,
      filters: onShelves([at]),
    })),
  ],
};

const pictures = (product) =>
  Array.from({ length: product.pictures }, (_, at) => `${product.number}-${at}.jpg`);

function sheet() {
  const rows = catalog.products.flatMap((product) =>
    product.variants.map((variant, at) => ({
      name: at ? "" : product.name,
      slug: at ? "" : `item-${product.number}`,
      description: at ? "" : product.description,
      assets: at ? "" : pictures(product).join("|"),
      facets: at ? "" : `shelf:shelf${product.shelf}`,
      optionGroups: at || !variant.size ? "" : catalog.option,
      optionValues: variant.size,
      sku: variant.sku,
      price: variant.riyals,
      taxCategory: "VAT",
      stockOnHand: catalog.stock,
      trackInventory: true,
      variantAssets: "",
      variantFacets: "",
    })),
  );
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  return lines.map((cells) => cells.map((cell) => `"${cell}"`).join(",")).join("\n");
}

async function main() {
  config.dbConnectionOptions.synchronize = true;
  const { app } = await core.bootstrapWorker(config);
  const database = app.get(core.TransactionalConnection).rawConnection;
  const count = async (from) => Number((await database.query(`SELECT count(*) FROM ${from}`))[0].count);
  const context = () => app.get(core.RequestContextService).create({ apiType: "admin" });
  const jobsDone = async (queue) => {
    do await sleep(1000);
    while (await count(`job_record WHERE "settledAt" IS NULL AND "queueName" = '${queue}'`));
  };
  await app.get(core.Populator).populateInitialData(initial);
  const channel = await app.get(core.ChannelService).getDefaultChannel();
  await app.get(core.ChannelService).update(await context(), { id: channel.id, pricesIncludeTax: true });

  // The importer takes a picture that it has already seen from this map, and reads no file.
  for (const name of catalog.products.flatMap(pictures)) {
    const file = { name, source: name, preview: name, mimeType: "image/jpeg", fileSize: 90000 };
    const asset = new core.Asset({ ...file, type: "IMAGE", width: 900, height: 900, channels: [channel] });
    await database.getRepository(core.Asset).save(asset);
    if (core.AssetTranslation) {
      await database.getRepository(core.AssetTranslation).save({ languageCode: "en", name, base: asset });
    }
    app.get(core.AssetImporter).assetMap.set(name, asset);
  }
  const progress = app.get(core.Importer).parseAndImport(sheet(), await context(), false);
  const { errors } = await require("rxjs").lastValueFrom(progress);
  if (errors.length) throw new Error(errors.join("\n"));
  await database.query("ANALYZE");

  await app.get(core.JobQueueService).start();
  await app.get(core.Populator).populateCollections(initial);
  await jobsDone("apply-collection-filters");
  // The import left a job for each variant, which would take minutes. One rebuild does them all.
  await database.query("DELETE FROM job_record WHERE state = 'PENDING'");
  await app.get(core.SearchService).reindex(await context());
  await jobsDone("update-search-index");
  await database.query("DELETE FROM job_record");
  process.exit(0);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
