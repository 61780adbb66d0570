// Vendure as its production guide runs it: a server and a worker, with jobs in the database.
const core = require("@vendure/core");

// Asset rows are made directly, so the only thing asked of their storage is an address.
const assetStorageStrategy = { toAbsoluteUrl: (_request, name) => `/assets/${name}` };

module.exports = {
  apiOptions: { hostname: "127.0.0.1", port: Number(process.env.PORT), introspection: false },
  authOptions: {
    tokenMethod: "bearer",
    superadminCredentials: { identifier: "owner", password: process.env.OWNER_PASSWORD },
  },
  dbConnectionOptions: {
    type: "postgres",
    url: process.env.DATABASE_URL,
    synchronize: false,
    extra: { idleTimeoutMillis: 0 }, // connections stay open, as the other shops' do
  },
  assetOptions: { assetStorageStrategy },
  paymentOptions: { paymentMethodHandlers: [core.dummyPaymentHandler] },
  logger: new core.DefaultLogger({ level: core.LogLevel.Warn }),
  plugins: [
    core.DefaultJobQueuePlugin.init({}),
    core.DefaultSearchPlugin.init({ bufferUpdates: false, indexStockStatus: true }),
  ],
};
